//! The values of flags and config keys, and readers that name the flag when one is bad.

use std::fmt::Display;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::limits::MAX_BOARDS;
use crate::agent::split_list;
use crate::board::MAX_SIDE;
use crate::error::{Error, Result};
use crate::units::Count;

/// A value as it would be typed after a flag. A file may give it as a number, or as an array for
/// a comma-separated list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Value(pub String);

impl<T: ToString> From<&T> for Value {
    fn from(value: &T) -> Self {
        Self(value.to_string())
    }
}

impl FromStr for Value {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(text.to_owned()))
    }
}

impl Value {
    fn from_toml(value: toml::Value) -> Result<Self, &'static str> {
        match value {
            toml::Value::String(text) => Ok(Self(text)),
            toml::Value::Integer(number) => Ok(Self::from(&number)),
            toml::Value::Float(number) => Ok(Self::from(&number)),
            toml::Value::Array(items) => {
                let items: Result<Vec<String>, _> =
                    items.into_iter().map(|item| Self::from_toml(item).map(|v| v.0)).collect();
                Ok(Self(items?.join(",")))
            }
            _ => Err("expected a number, text or a list"),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_toml(toml::Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.parse::<i64>() {
            Ok(number) if number.to_string() == self.0 => serializer.serialize_i64(number),
            _ => serializer.serialize_str(&self.0),
        }
    }
}

/// Reads what a repeated flag would give.
pub(super) fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Value>, D::Error> {
    let items = match toml::Value::deserialize(deserializer)? {
        toml::Value::Array(items) => items,
        item => vec![item],
    };
    items.into_iter().map(Value::from_toml).collect::<Result<_, _>>().map_err(D::Error::custom)
}

/// Reads values that are text, for which the number `3.10` would quietly become "3.1".
pub(super) fn no_decimals<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    if value.is_float() || value.as_table().is_some_and(|table| table.values().any(toml::Value::is_float)) {
        return Err(D::Error::custom("a decimal number may lose digits, so it cannot stand for text"));
    }
    value.try_into().map_err(|error: toml::de::Error| D::Error::custom(error.message()))
}

pub(super) fn parse<T: FromStr<Err: Display>>(flag: &str, text: &str) -> Result<T> {
    text.trim().parse().map_err(|error| Error::input(error).at(flag))
}

pub(super) fn optional<T: FromStr<Err: Display>>(flag: &str, value: &Option<Value>) -> Result<Option<T>> {
    value.as_ref().map(|value| parse(flag, &value.0)).transpose()
}

/// A count from 1 to `most`.
pub(super) fn count(flag: &str, value: &Option<Value>, most: u64) -> Result<Option<u64>> {
    optional(flag, value)?.map(|count: Count| count.up_to(most, flag)).transpose()
}

/// The distinct items of comma-separated lists, in which `5..7` stands for 5, 6 and 7.
pub(super) fn list<T: FromStr<Err: Display> + PartialEq>(flag: &str, values: &[Value]) -> Result<Vec<T>> {
    let mut items = Vec::new();
    for (text, number) in values.iter().flat_map(|value| split_list(&value.0)).zip(1..) {
        if number.max(items.len()) > MAX_BOARDS {
            return Err(Error::input(format!("{flag} has more than {MAX_BOARDS} values: list fewer")));
        }
        let ends =
            text.split_once("..").and_then(|(from, to)| from.parse::<usize>().ok().zip(to.parse().ok()));
        let texts = match ends {
            Some((from, to)) if from > to => {
                return Err(Error::input(format!("{flag} {text} runs backwards: put the lowest first")));
            }
            // One past the largest board is enough to be refused.
            Some((from, to)) => (from..=to).take(MAX_SIDE + 2).map(|n| n.to_string()).collect(),
            None => vec![text.to_owned()],
        };
        for item in texts.iter().map(|text| parse(flag, text)) {
            let item = item?;
            if !items.contains(&item) {
                items.push(item);
            }
        }
    }
    Ok(items)
}
