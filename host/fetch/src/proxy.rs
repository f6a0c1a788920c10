//! Which proxy a download takes.
//!
//! A cluster's `NO_PROXY` is written for Go programs. reqwest's own reading of it knows neither
//! ports nor `*.`, and would send a private registry's traffic to the proxy.

use std::net::IpAddr;

use ipnet::IpNet;
use reqwest::Url;

/// The proxy that the environment names for a URL, if any.
pub(crate) fn for_url(url: &Url) -> Option<String> {
    choose(url, |name| std::env::var(name).ok())
}

fn choose(url: &Url, environment: impl Fn(&str) -> Option<String>) -> Option<String> {
    let variable = |prefix: &str| {
        let name = format!("{prefix}_proxy");
        let values = [name.to_uppercase(), name].map(|name| environment(&name));
        let values = values.iter().flatten().map(|value| value.trim());
        values.map(str::to_owned).find(|value| !value.is_empty())
    };
    let exceptions = variable("no").unwrap_or_default().to_lowercase();
    let mut exceptions = exceptions.split(|c: char| c == ',' || c.is_whitespace());
    if is_loopback(url) || exceptions.any(|entry| covers(entry, url)) {
        return None;
    }
    variable(url.scheme()).or_else(|| variable("all"))
}

/// Whether one entry of `NO_PROXY` names a URL. One that makes no sense names none.
fn covers(entry: &str, url: &Url) -> bool {
    let (host, own) = (url.host_str().unwrap_or_default(), address_of(url));
    if let Ok(network) = entry.parse::<IpNet>() {
        return own.is_some_and(|own| network.contains(&own));
    }
    let name = match entry.rsplit_once(':') {
        Some((name, port)) if address(entry).is_none() => {
            if port.parse().ok() != url.port_or_known_default() {
                return false;
            }
            name
        }
        _ => entry,
    };
    let is_below = |domain| (host.strip_suffix(domain)).is_some_and(|rest| rest.ends_with('.'));
    match (name.strip_prefix("*."), name.trim_start_matches('.')) {
        (_, "*") => true,
        (_, "") => false,
        _ if own.is_some() => address(name) == own,
        (Some(domain), _) => is_below(domain),
        (None, domain) => host == domain || is_below(domain),
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    url.host_str() == Some("localhost") || address_of(url).is_some_and(|own| own.is_loopback())
}

fn address_of(url: &Url) -> Option<IpAddr> {
    address(url.host_str()?)
}

fn address(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(url: &str, variables: &[(&str, &str)]) -> Option<String> {
        choose(&url.parse().unwrap(), |wanted| {
            let found = variables.iter().find(|(name, _)| *name == wanted);
            found.map(|(_, value)| value.to_string())
        })
    }

    #[test]
    fn no_proxy_is_read_in_each_usual_form() {
        for (list, host, direct) in [
            ("a.example", "a.example", true),
            ("a.example", "r.a.example:5000", true),
            ("a.example", "ra.example", false),
            (".a.example", "r.a.example", true),
            (".a.example", "a.example", true),
            ("*.a.example", "r.a.example", true),
            ("*.a.example", "a.example", false),
            ("a.example:5000", "a.example:5000", true),
            ("a.example:5000", "a.example", false),
            ("a.example:443", "a.example", true),
            ("192.0.2.0/24", "192.0.2.7:5000", true),
            ("192.0.2.0/24", "198.51.100.7", false),
            ("192.0.2.7:5000", "192.0.2.7:5000", true),
            ("2.7", "192.0.2.7", false),
            ("2001:db8::1", "[2001:db8::1]:5000", true),
            ("[2001:db8::1]:5000", "[2001:db8::1]:5000", true),
            ("[2001:db8::1]:5000", "[2001:db8::1]", false),
            ("b.example,*", "192.0.2.7", true),
            (",b.example,, A.Example ,\r\n", "a.example", true),
            ("b.example a.example", "a.example", true),
            (",.,:443,10.0.0.0/99,http://,", "a.example.", false),
            ("", "localhost:5000", true),
            ("", "[::1]", true),
        ] {
            let variables = [("HTTPS_PROXY", "p"), ("NO_PROXY", list)];
            let proxy = chosen(&format!("https://{host}"), &variables);
            assert_eq!(proxy.is_none(), direct, "{host} with {list:?}");
        }
    }

    #[test]
    fn the_closest_variable_that_is_not_empty_names_the_proxy() {
        let variables = [
            ("HTTPS_PROXY", ""),
            ("https_proxy", "secure\n"),
            ("ALL_PROXY", "any"),
            ("all_proxy", "other"),
        ];
        assert_eq!(chosen("https://a.example", &variables).unwrap(), "secure");
        assert_eq!(chosen("http://a.example", &variables).unwrap(), "any");
        assert_eq!(chosen("http://a.example", &variables[..2]), None);
    }
}
