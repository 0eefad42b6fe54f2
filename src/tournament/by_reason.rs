//! Stores a record for each reason under its name, so that a release may add a reason.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

use super::record::Record;
use crate::board::Reason;

type Records = [Record; Reason::ALL.len()];

pub(super) fn serialize<S: Serializer>(records: &Records, serializer: S) -> Result<S::Ok, S::Error> {
    let named = Reason::ALL.map(Reason::name).into_iter().zip(records);
    serializer.collect_map(named.filter(|(_, record)| record.games() > 0))
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Records, D::Error> {
    let mut records = Records::default();
    for (name, record) in BTreeMap::<String, Record>::deserialize(deserializer)? {
        records[Reason::named(&name).ok_or_else(|| D::Error::custom("unknown reason"))? as usize] = record;
    }
    Ok(records)
}
