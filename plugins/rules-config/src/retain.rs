//! `retain`: the fields that a member owns.

use wasmada_values::{Field, Result};

use crate::{Expression, Path, Selector, Step, strict};

/// One item of `retain`.
pub struct Rule<E> {
    /// What to take.
    pub path: Path,
    /// The templates to which it applies.
    pub when: Selector,
    /// `if`, over `self` and `member`.
    pub test: Option<E>,
    /// What of the member's is taken there.
    pub take: Take,
}

/// What a rule takes of the member's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Take {
    /// Its value.
    Value,
    /// Its value, where the template has none.
    UnlessSet,
    /// The items or keys that the template lacks.
    Additions,
}

pub(crate) fn read<E: Expression>(rules: Field) -> Result<Vec<Rule<E>>> {
    rules.items()?.map(read_rule).collect()
}

fn read_rule<E: Expression>(rule: Field) -> Result<Rule<E>> {
    strict::only_keys(rule, &["path", "when", "if", "unlessSet", "merge"])?;
    let path = Path::read(rule, "path")?;
    let take = match (
        strict::flag(rule, "merge")?,
        strict::flag(rule, "unlessSet")?,
    ) {
        (false, false) => Take::Value,
        (false, true) => Take::UnlessSet,
        (true, false) => Take::Additions,
        (true, true) => {
            return Err(rule.error(
                "has both merge and unlessSet; in a merge the template's values win already",
            ));
        }
    };
    if take == Take::Additions && path.steps().last() == Some(&Step::Items(Vec::new())) {
        return Err(rule.key("path").error(
            "ends in [*], but a position cannot tell which items a member added; \
             name their key, as in [name]",
        ));
    }
    Ok(Rule {
        path,
        when: Selector::read(rule.key("when"))?,
        test: strict::test(rule.key("if"), &["self", "member"])?,
        take,
    })
}
