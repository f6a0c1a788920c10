//! Reading an OpenAPI schema. Whatever is missing or malformed reads as saying nothing.

use serde_json::Value;
use wasmada_rules_config::conventions::Words;

#[derive(Clone, Copy)]
pub(super) struct Schema<'a>(pub &'a Value);

impl<'a> Schema<'a> {
    pub(super) fn exists(self) -> bool {
        self.0.is_object()
    }

    pub(super) fn type_(self) -> &'a str {
        match self.0["type"].as_str() {
            None if self.has("properties") => "object",
            type_ => type_.unwrap_or_default(),
        }
    }

    pub(super) fn has(self, keyword: &str) -> bool {
        !self.0[keyword].is_null()
    }

    pub(super) fn property(self, name: &str) -> Self {
        Self(&self.0["properties"][name])
    }

    pub(super) fn has_text(self, name: &str) -> bool {
        self.property(name).type_() == "string"
    }

    pub(super) fn properties(self) -> impl Iterator<Item = (&'a str, Self)> + Clone {
        let properties = self.0["properties"].as_object().into_iter().flatten();
        properties.map(|(name, schema)| (name.as_str(), Self(schema)))
    }

    pub(super) fn items(self) -> Self {
        Self(&self.0["items"])
    }

    /// The schema of each value, if this is a map of like entries.
    pub(super) fn values(self) -> Self {
        Self(&self.0["additionalProperties"])
    }

    /// The strings that a keyword such as `enum` or `required` lists.
    pub(super) fn listed(self, keyword: &str) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let values = self.0[keyword].as_array().into_iter().flatten();
        values.filter_map(Value::as_str)
    }

    /// Whether it may hold fields that it does not name.
    pub(super) fn is_open(self) -> bool {
        self.0["x-kubernetes-preserve-unknown-fields"] == true
    }

    /// Whether it holds anything, and names nothing.
    pub(super) fn is_opaque(self) -> bool {
        self.is_open() && !self.has("properties") && matches!(self.type_(), "" | "object")
    }

    /// As much of the description as is read.
    pub(super) fn description(self) -> &'a str {
        let text = self.0["description"].as_str().unwrap_or_default();
        &text[..text.floor_char_boundary(400)]
    }

    /// The words of the description's first few sentences.
    pub(super) fn prose(self, sentences: usize) -> Prose {
        let text = self.description();
        let ends = text.match_indices('.').map(|(place, _)| place);
        let mut ends =
            ends.filter(|place| text[place + 1..].starts_with(char::is_whitespace) && *place > 12);
        let end = ends.nth(sentences - 1).unwrap_or(text.len());
        // A `SecretStore` is no Secret, though a `SecretReference` is to one.
        let mut parts = text[..end].split("Secret");
        let mut text = String::from(parts.next().unwrap_or_default());
        for part in parts {
            let is_other = part.starts_with(|next: char| next.is_ascii_uppercase())
                && !["Key", "Name", "Ref", "Sel"]
                    .iter()
                    .any(|word| part.starts_with(word));
            text.extend([if is_other { "Other" } else { "Secret" }, part]);
        }
        Prose(format!(" {} ", Words::of(&text).text()))
    }
}

/// Words in lower case, each with a space before and after it.
pub(super) struct Prose(pub String);

impl Prose {
    /// Where a phrase of whole words begins and ends, each time.
    pub(super) fn find<'a>(&'a self, phrase: &'a str) -> impl Iterator<Item = (usize, usize)> + 'a {
        let places = self
            .0
            .match_indices(phrase)
            .map(|(start, _)| (start, start + phrase.len()));
        places.filter(|(start, end)| {
            self.0[..*start].ends_with(' ') && self.0[*end..].starts_with(' ')
        })
    }

    pub(super) fn says(&self, any: &[&str]) -> bool {
        any.iter().any(|phrase| self.find(phrase).next().is_some())
    }
}
