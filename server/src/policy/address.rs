//! Which URLs and addresses `httpFetch` may reach. Nothing here touches the network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use anyhow::Context;
use url::{Host, Url};

use super::Failure;
use crate::config::FetchConfig;

const URL_BYTES: usize = 8 << 10;

/// The blocks of IANA's special-purpose registry that are not globally reachable, with multicast, and the address at
/// which Azure serves its machines' metadata.
const NOT_PUBLIC_V4: [([u8; 4], u32); 15] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([168, 63, 129, 16], 32),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let lies_in = |&(block, bits): &([u8; 4], u32)| (address.to_bits() ^ u32::from_be_bytes(block)) >> (32 - bits) == 0;
    !NOT_PUBLIC_V4.iter().any(lies_in)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let carried = |high: u16, low: u16| is_public_v4((u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        // IPv4-mapped, NAT64 and 6to4 addresses lead to the IPv4 address that they carry.
        [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            carried(high, low)
        }
        // Protocol assignments, Teredo among them, and documentation.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x3fff, ..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

/// How a URL that is not refused may be fetched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Clearance {
    /// Its host is in `fetch.allow_hosts`, so nobody is asked.
    pub listed: bool,
    /// Its name may resolve to an address that is not public.
    pub may_be_private: bool,
}

pub struct FetchRules {
    /// With no port, an entry stands for the scheme's own.
    listed: Vec<(String, Option<u16>)>,
    own_port: u16,
}

impl FetchRules {
    pub fn new(config: &FetchConfig, own_port: u16) -> anyhow::Result<Self> {
        let listed = config.allow_hosts.iter().map(|entry| {
            parse_entry(entry).with_context(|| {
                format!("{entry:?} in fetch.allow_hosts is not a host. Write it like \"docs.rs\" or \"127.0.0.1:3000\"")
            })
        });
        Ok(Self { listed: listed.collect::<anyhow::Result<_>>()?, own_port })
    }

    /// Judges a URL by its text alone: even a DNS lookup would tell a stranger the name.
    pub fn judge(&self, url: &Url) -> Result<Clearance, Failure> {
        let refuse = |rule, why: &str| Err(Failure::refused(rule, format!("Refused: {why}")));
        let (Some(host), "http" | "https") = (url.host(), url.scheme()) else {
            return refuse("not http or https", "only http and https URLs can be fetched.");
        };
        if url.as_str().len() > URL_BYTES {
            return refuse("URL too long", &format!("a URL has at most {URL_BYTES} bytes."));
        }
        // On an approval card, `https://docs.rs@other.example` reads as the wrong host.
        if !url.username().is_empty() || url.password().is_some() {
            return refuse("credentials in URL", "the URL holds a user name or password. Leave them out.");
        }
        if url.port() == Some(self.own_port) {
            return refuse(
                "Ambit's own port",
                &format!("port {} is Ambit's own, and is never fetched.", self.own_port),
            );
        }
        let name = name_of(url);
        let ports = [url.port(), url.port_or_known_default()];
        let listed = self.listed.iter().any(|(host, port)| host == name && ports.contains(port));
        // Where Ambit serves port 80 or 443, only the public web keeps that port.
        let may_be_private = listed && url.port_or_known_default() != Some(self.own_port);
        let looks_public = match host {
            Host::Ipv4(address) => is_public_v4(address),
            Host::Ipv6(address) => is_public_v6(address),
            Host::Domain(_) => name.rsplit('.').next() != Some("localhost"),
        };
        if looks_public || may_be_private { Ok(Clearance { listed, may_be_private }) } else { Err(not_public(url)) }
    }
}

/// The host, with its port when that is not the scheme's own.
pub fn host_of(url: &Url) -> String {
    url.port().map_or_else(|| name_of(url).to_owned(), |port| format!("{}:{port}", name_of(url)))
}

pub fn not_public(url: &Url) -> Failure {
    let advice = "Only the user can allow it, by adding it to fetch.allow_hosts in Ambit's config.";
    Failure::refused("not a public address", format!("Refused: {} is not a public address. {advice}", host_of(url)))
}

fn name_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_end_matches('.')
}

fn parse_entry(entry: &str) -> Option<(String, Option<u16>)> {
    let (host, port) = match entry.rsplit_once(':').filter(|_| !entry.ends_with(']')) {
        Some((host, port)) => (host, Some(port.parse().ok()?)),
        None => (entry, None),
    };
    let host = Host::parse(host).ok().filter(|_| !host.contains('*'))?;
    Some((host.to_string().trim_end_matches('.').to_owned(), port))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rules(hosts: &[&str], own_port: u16) -> anyhow::Result<FetchRules> {
        FetchRules::new(&FetchConfig { allow_hosts: hosts.iter().map(|&host| host.to_owned()).collect() }, own_port)
    }

    fn verdict(rules: &FetchRules, url: &str) -> String {
        match rules.judge(&url.parse().unwrap()) {
            Ok(clearance) => if clearance.listed { "listed" } else { "ask" }.to_owned(),
            Err(Failure::Refused { rule, .. }) => rule,
            Err(other) => panic!("{other}"),
        }
    }

    /// S5
    #[test]
    fn classifies_each_kind_of_address() {
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 100.127.255.255 127.9.9.9 169.254.169.254 172.31.0.1 192.168.1.1 \
            198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 \
            2002:c0a8:101:: 2001::1 2001:db8::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1";
        let public = "1.1.1.1 100.63.255.255 100.128.0.0 172.32.0.1 223.255.255.255 2606:4700::1111 64:ff9b::101:101";
        for (addresses, expected) in [(private, false), (public, true)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    /// S5
    #[test]
    fn judges_a_url_by_its_text() {
        let rules = rules(&["Docs.RS", "127.0.0.1:3000", "[::1]:80", "localhost:7317"], 7317).unwrap();
        for (url, expected) in [
            ("https://docs.rs./x", "listed"),
            ("http://127.1:3000", "listed"),
            ("http://[::1]", "listed"),
            ("https://docs.rs:8443", "ask"),
            ("https://docs.rs.example.org", "ask"),
            ("http://127.0.0.1:3001", "not a public address"),
            ("http://app.LOCALHOST.", "not a public address"),
            ("http://localhost:7317", "Ambit's own port"),
            ("https://docs.rs@example.org", "credentials in URL"),
            ("file:///etc/hosts", "not http or https"),
        ] {
            assert_eq!(verdict(&rules, url), expected, "{url}");
        }
    }

    #[test]
    fn serving_port_80_closes_only_private_hosts_on_it() {
        let rules = rules(&["docs.rs", "127.0.0.1"], 80).unwrap();
        assert_eq!(verdict(&rules, "http://127.0.0.1"), "not a public address");
        let clearance = rules.judge(&"http://docs.rs".parse().unwrap());
        assert_eq!(clearance, Ok(Clearance { listed: true, may_be_private: false }));
    }

    #[test]
    fn an_entry_that_is_no_host_is_named() {
        for entry in ["https://docs.rs", "docs.rs/x", "*.rs", "", "a:99999", "::1"] {
            assert!(rules(&[entry], 1).err().unwrap().to_string().contains(entry), "{entry}");
        }
    }

    fn addresses() -> impl Strategy<Value = Ipv4Addr> {
        let near_blocks = (prop::sample::select(&NOT_PUBLIC_V4[..]), any::<u32>(), 0..32u32);
        let near_blocks = near_blocks.prop_map(|((block, _), noise, shift)| u32::from_be_bytes(block) ^ noise >> shift);
        prop_oneof![any::<u32>(), near_blocks].prop_map(Ipv4Addr::from)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), ..Default::default() })]

        #[test]
        fn nothing_that_std_calls_special_is_public(a in addresses(), v6 in any::<u128>().prop_map(Ipv6Addr::from)) {
            let special = a.is_private() || a.is_loopback() || a.is_link_local() || a.is_multicast()
                || a.is_broadcast() || a.is_documentation() || a.is_unspecified();
            prop_assert!(!(special && is_public(a.into())));
            let special = v6.is_multicast() || v6.is_unique_local() || v6.is_unicast_link_local();
            prop_assert!(!(special && is_public(v6.into())));
        }

        #[test]
        fn every_spelling_of_an_address_gets_the_same_verdict(address in addresses()) {
            let (rules, bits, [a, b, c, d]) = (rules(&[], 1).unwrap(), address.to_bits(), address.octets());
            let (high, low) = (bits >> 16, bits & 0xffff);
            for host in [
                format!("{address}."), format!("{bits}"), format!("{bits:#x}"), format!("0{a:o}.0{b:o}.{c:#x}.{d}"),
                format!("{a}.{b}.{low}"), format!("[::ffff:{address}]"), format!("[64:ff9b::{address}]"),
                format!("[2002:{high:x}:{low:x}::1]"),
            ] {
                prop_assert_eq!(verdict(&rules, &format!("http://{host}/")) == "ask", is_public(address.into()));
            }
        }
    }
}
