//! The types of settings' values, and how TOML holds them.
//!
//! Every front parses a value with its type's `FromStr`. A config or Python may also give it as a
//! number, or as an array for a comma-separated list.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::MAX_BOARDS;
use super::schedule::Shard;
use crate::agents::split_list;
use crate::arena::openings::OpeningSpec;
use crate::arena::stats::EloModel;
use crate::error::{Error, Result};
use crate::game::MAX_SIDE;
use crate::records::PartialRules;
use crate::units::{Bytes, Count, Size, Time};

/// Declares a struct of settings. Each field is a key of a config, and counts as unset at its default. The
/// list of keys and the merge are generated, so that no field can be forgotten.
macro_rules! settings {
    ($(#[$about:meta])* struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$about])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub(crate) struct $name {
            $($(#[$doc])* #[serde(skip_serializing_if = "super::setting::is_unset")] pub $field: $type,)*
        }

        impl $name {
            pub(super) const KEYS: &[&str] = &[$(stringify!($field)),*];

            /// These settings, with `other` filling their gaps.
            pub(super) fn or(self, other: Self) -> Self {
                Self { $($field: if super::setting::is_unset(&self.$field) { other.$field } else { self.$field },)* }
            }
        }
    };
}

pub(super) fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Serialises these types with `Display`, and deserialises them with `FromStr`.
macro_rules! stored_as_text {
    ($($type:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Text(self.to_string()).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Text::deserialize(deserializer)?.0.parse().map_err(D::Error::custom)
            }
        }
    )*};
}

stored_as_text!(Bytes, Chance, Count, EloBounds, EloModel, OpeningSpec, Shard, Size, Time);

/// Reads a setting that was given as text.
pub(crate) fn parsed<T: FromStr<Err: Display>>(setting: &str, text: Option<&str>) -> Result<Option<T>> {
    text.map(str::parse).transpose().map_err(|error| Error::input(error).at(format_args!("⟨{setting}⟩")))
}

/// Reads the `size`, `k` and `rule` of a request that is for one board.
pub(crate) fn one_board<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PartialRules, D::Error> {
    #[derive(Deserialize)]
    struct Keys {
        size: Option<Size>,
        k: Option<Count>,
        rule: Option<String>,
    }
    let Keys { size, k, rule } = Keys::deserialize(deserializer)?;
    let rule = rule.map(|rule| rule.parse()).transpose().map_err(D::Error::custom)?;
    Ok(PartialRules { size, k: k.map(|Count(k)| k.try_into().unwrap_or(usize::MAX)), rule })
}

/// Free text, such as a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Text(pub String);

impl Text {
    fn from_toml(value: toml::Value) -> Result<String, &'static str> {
        match value {
            toml::Value::String(text) => Ok(text),
            toml::Value::Integer(number) => Ok(number.to_string()),
            toml::Value::Float(number) => Ok(number.to_string()),
            toml::Value::Array(items) => {
                Ok(items.into_iter().map(Self::from_toml).collect::<Result<Vec<_>, _>>()?.join(","))
            }
            _ => Err("expected a number, text or a list"),
        }
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_toml(toml::Value::deserialize(deserializer)?).map(Self).map_err(D::Error::custom)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.parse::<i64>() {
            Ok(number) if number.to_string() == self.0 => serializer.serialize_i64(number),
            _ => serializer.serialize_str(&self.0),
        }
    }
}

/// Reads what a repeated flag would give.
pub(crate) fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let items = match toml::Value::deserialize(deserializer)? {
        toml::Value::Array(items) => items,
        item => vec![item],
    };
    items.into_iter().map(Text::from_toml).collect::<Result<_, _>>().map_err(D::Error::custom)
}

/// Reads values that are text, for which the number `3.10` would quietly become "3.1".
pub(super) fn no_decimals<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    if value.is_float() || value.as_table().is_some_and(|table| table.values().any(toml::Value::is_float)) {
        return Err(D::Error::custom(
            "a decimal number may lose digits, so it cannot stand for text: put it in double quotes",
        ));
    }
    value.try_into().map_err(|error: toml::de::Error| D::Error::custom(error.message()))
}

/// Distinct values, written with commas between them. `5..7` stands for 5, 6 and 7.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct List<T>(pub Vec<T>);

impl<T: FromStr<Err: Display> + PartialEq> FromStr for List<T> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut items = Vec::new();
        for (text, number) in split_list(text).zip(1..) {
            if number.max(items.len()) > MAX_BOARDS {
                return Err(Error::input(format!("the list has more than {MAX_BOARDS} values: list fewer")));
            }
            let ends =
                text.split_once("..").and_then(|(from, to)| from.parse::<usize>().ok().zip(to.parse().ok()));
            let texts = match ends {
                Some((from, to)) if from > to => {
                    return Err(Error::input(format!("{text} runs backwards: put the lowest first")));
                }
                // A huge range is cut just past the largest board, so that it is still refused.
                Some((from, to)) => (from..=to).take(MAX_SIDE + 2).map(|n| n.to_string()).collect(),
                None => vec![text.to_owned()],
            };
            for text in texts {
                let item = text.parse().map_err(Error::input)?;
                items.extend((!items.contains(&item)).then_some(item));
            }
        }
        Ok(Self(items))
    }
}

impl<'de, T: FromStr<Err: Display> + PartialEq> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Text::deserialize(deserializer)?.0.parse().map_err(D::Error::custom)
    }
}

impl<T: Display> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Text(self.0.iter().map(T::to_string).collect::<Vec<_>>().join(",")).serialize(serializer)
    }
}

/// The Elo bounds of an SPRT: `0,10`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct EloBounds(pub [f64; 2]);

impl FromStr for EloBounds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(',').map(|(low, high)| (low.trim().parse(), high.trim().parse())) {
            Some((Ok(low), Ok(high))) => Ok(Self([low, high])),
            _ => Err(format!("{text:?} is not valid: write two Elo bounds, the lower first, as in 0,10")),
        }
    }
}

impl Display for EloBounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.0[0], self.0[1])
    }
}

/// A probability that is neither 0 nor 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Chance(pub f64);

impl FromStr for Chance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let chance = text.trim().parse().ok().filter(|chance| (1e-9..1.0).contains(chance));
        chance
            .map(Self)
            .ok_or_else(|| format!("{text:?} is not valid: use a chance between 0 and 1, such as 0.05"))
    }
}

impl Display for Chance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
