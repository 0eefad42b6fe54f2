//! Keeps keys and passwords out of all that is stored.
//!
//! A secret is the value of a variable or an argument whose name says key, token, secret or password. Wherever it
//! turns up, `<secret:NAME>` takes its place, and the environment's variable `NAME` can supply it again.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::sorting::Order;

const MARK: &str = "<secret:";
/// A shorter value is not looked for in other text, where it would mostly be found by chance.
const SHORTEST: usize = 4;

/// Values, by the variable that can supply each.
#[derive(Clone, Default)]
pub(crate) struct Secrets(BTreeMap<String, String>);

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

impl Secrets {
    /// Those of this process's environment, as it is now.
    pub fn of_environment() -> Self {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self(variables.filter(|(name, value)| is_secret(name, value)).collect())
    }

    /// Takes in a secret of an `engine`'s, and gives its mark. It goes by `name`, unless another secret does.
    fn keep(&mut self, engine: &str, name: &str, value: &str) -> String {
        let variable = |text: &str| {
            let letters = text.trim_start_matches('-').to_ascii_uppercase();
            letters.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        };
        let own = format!("{}_{}", variable(engine), variable(name));
        let known = self.0.iter().find(|(_, known)| *known == value).map(|(name, _)| name.clone());
        let plain = Some(name.to_owned()).filter(|name| *name == variable(name));
        let numbered = (2..).map(|copy| format!("{own}_{copy}"));
        let mut free =
            plain.into_iter().chain([own.clone()]).chain(numbered).filter(|name| !self.0.contains_key(name));
        let name = known.or_else(|| free.next()).expect("the numbers never end");
        self.0.insert(name.clone(), value.to_owned());
        mark(&name)
    }

    /// The value of a variable or a setting of an `engine`'s, fit to be stored.
    pub fn conceal_value(&mut self, engine: &str, name: &str, value: &str) -> String {
        if is_secret(name, value) {
            return self.keep(engine, name, value);
        }
        let mut text = value.to_owned();
        for (name, place) in named_values(value).into_iter().rev() {
            text.replace_range(place.clone(), &self.keep(engine, name, &value[place]));
        }
        self.without_known(text)
    }

    /// An `engine`'s command, fit to be stored.
    pub fn conceal_command(&mut self, engine: &str, words: &[String]) -> Vec<String> {
        let mut concealed = Vec::new();
        for (index, word) in words.iter().enumerate() {
            let flag =
                words[..index].last().filter(|flag| flag.starts_with('-') && flag.chars().all(is_in_name));
            concealed.push(match word.split_once('=').filter(|(name, _)| name.chars().all(is_in_name)) {
                _ if let Some(flag) =
                    flag.filter(|flag| !word.starts_with("--") && is_secret(flag, word)) =>
                {
                    self.keep(engine, flag, word)
                }
                Some((name, value)) => format!("{name}={}", self.conceal_value(engine, name, value)),
                None => self.conceal_value(engine, "", word),
            });
        }
        concealed.into_iter().map(|word| self.without_known(word)).collect()
    }

    /// Concealed text as it was, or the name of a variable that is needed for that and is not set.
    pub fn reveal(&self, text: &str) -> Result<String, String> {
        let mut pieces = text.split(MARK);
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.try_fold(start, |revealed, piece| {
            let (name, rest) = piece.split_once('>').unwrap_or((piece, ""));
            let value = self.0.get(name).cloned().or_else(|| std::env::var(name).ok());
            Ok(revealed + &value.ok_or(name)? + rest)
        })
    }

    /// What an agent said, without these secrets or any other that it names.
    pub fn redact(&self, text: &str) -> String {
        let mut text = self.without_known(text.to_owned());
        let places = named_values(&text).into_iter().map(|(_, place)| place);
        // In a line of code, most such values are expressions.
        for place in Vec::from_iter(places.filter(|place| place.len() >= 2 * SHORTEST)).into_iter().rev() {
            text.replace_range(place, "<secret>");
        }
        text
    }

    fn without_known(&self, text: String) -> String {
        let mut found = Vec::from_iter(
            self.0.iter().filter(|(_, value)| value.len() >= SHORTEST && text.contains(*value)),
        );
        // One secret may be part of another, or of a mark.
        found.order_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        found.into_iter().fold(text, |text, (name, value)| {
            let pieces = text.split(MARK).enumerate().map(|(index, piece)| {
                let (marked, rest) =
                    piece.split_at(if index == 0 { 0 } else { piece.find('>').unwrap_or(0) });
                marked.to_owned() + &rest.replace(value, &mark(name))
            });
            Vec::from_iter(pieces).join(MARK)
        })
    }
}

fn mark(name: &str) -> String {
    format!("{MARK}{name}>")
}

/// Concealed text without its marks' names, which depend on the environment that it was concealed in.
pub(crate) fn without_secrets_names(text: &str) -> String {
    let mut pieces = text.split(MARK);
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| text + MARK + piece.trim_start_matches(|c| c != '>'))
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// `API_KEY` and `--accessToken` name secrets, but not `--tokenizer`, nor `MAX_TOKENS` with a count.
fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let says = |endings: &[&str]| {
        let mut words = name.split(|c: char| !c.is_ascii_alphabetic()).map(|word| word.trim_end_matches('s'));
        words.any(|word| endings.iter().any(|ending| word.ends_with(ending)))
    };
    let is_setting = value.parse::<u16>().is_ok() || value.to_ascii_lowercase().parse::<bool>().is_ok();
    !value.is_empty()
        && !value.contains(MARK)
        && (says(&["password", "passwd", "passphrase"])
            || (says(&["key", "token", "secret", "bearer"]) && !is_setting))
}

/// The secrets that text names, as in `?key=abc`, `"token": "abc"`, `--token abc` and `Bearer abc`.
fn named_values(text: &str) -> Vec<(&str, Range<usize>)> {
    let mut found = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find(is_in_name) {
        let (name, after) =
            rest[start..].split_at(rest[start..].find(|c| !is_in_name(c)).unwrap_or(rest.len() - start));
        let is_mark = rest[..start].ends_with('<');
        let takes_next_word = name.starts_with("--") || name.eq_ignore_ascii_case("bearer");
        let assigned = after.trim_start_matches(['"', '\'']).strip_prefix(['=', ':']);
        let value = assigned.or(after.strip_prefix(' ').filter(|_| takes_next_word)).unwrap_or_default();
        let value = value.trim_start_matches(' ').trim_start_matches(['"', '\'']);
        let length = value.find(|c: char| c.is_whitespace() || "\"'&,;)}".contains(c)).unwrap_or(value.len());
        rest = after;
        if !is_mark && !value.starts_with("--") && is_secret(name, &value[..length]) {
            let from = text.len() - value.len();
            found.push((name, from..from + length));
            rest = &value[length..];
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_loses_its_secrets_and_gets_them_back() {
        for (command, expected) in [
            ("e --token=a&b", "e --token=<secret:LLM_TOKEN>"),
            (
                "e --api-key abcd --again=xabcdx",
                "e --api-key <secret:LLM_API_KEY> --again=x<secret:LLM_API_KEY>x",
            ),
            ("env HF_TOKEN=abc e", "env HF_TOKEN=<secret:HF_TOKEN> e"),
            (
                "e --url=http://h/v1?n=1&apiKey=abc&m=2",
                "e --url=http://h/v1?n=1&apiKey=<secret:LLM_APIKEY>&m=2",
            ),
            ("sh -c 'e --password 1234 -v'", "sh -c e --password <secret:LLM_PASSWORD> -v"),
            ("e -H 'Authorization: Bearer abc'", "e -H Authorization: Bearer <secret:LLM_BEARER>"),
            ("e --key=one --key=secret", "e --key=<secret:LLM_KEY> --key=<secret:LLM_KEY_2>"),
            (
                "e --max-tokens 100 --tokenizer=gpt2 --no-key --v",
                "e --max-tokens 100 --tokenizer=gpt2 --no-key --v",
            ),
        ] {
            let words = shell_words::split(command).unwrap();
            let mut secrets = Secrets::default();
            let concealed = secrets.conceal_command("llm", &words);
            assert_eq!(concealed.join(" "), expected);
            assert_eq!(secrets.conceal_command("llm", &concealed), concealed);
            assert_eq!(Vec::from_iter(concealed.iter().map(|word| secrets.reveal(word).unwrap())), words);
        }
    }

    #[test]
    fn two_engines_keys_of_one_name_stay_apart() {
        let mut secrets = Secrets::default();
        let marks =
            [("a", "one"), ("b", "two")].map(|(engine, key)| secrets.conceal_value(engine, "API_KEY", key));
        assert_eq!(marks, ["<secret:API_KEY>", "<secret:B_API_KEY>"]);
        assert_eq!(without_secrets_names(&marks[0]), without_secrets_names(&marks[1]));
        assert_eq!(Secrets::default().reveal(&marks[1]), Err("B_API_KEY".to_owned()));
    }

    #[test]
    fn what_an_agent_says_loses_known_and_named_secrets() {
        let mut secrets = Secrets::default();
        secrets.conceal_value("llm", "MY_KEY", "hunter2");
        let said =
            "401 for hunter2 at /v1?key=sk-12345678&n=1 with {'token': 'é12345678'}; max(cells, key=len)";
        let expected =
            "401 for <secret:MY_KEY> at /v1?key=<secret>&n=1 with {'token': '<secret>'}; max(cells, key=len)";
        assert_eq!(secrets.redact(said), expected);
    }
}
