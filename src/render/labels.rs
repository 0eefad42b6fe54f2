//! Agents' names as labels, where there is little room or the font falls short. Two names never get one label.

use std::collections::HashMap;

use super::raster::can_draw;
use crate::units::abridged;

const MOST_CHARS: usize = 26;
/// A name that is cut to show where it differs keeps so much of its start.
const HEAD: usize = 8;

/// A label for each name. A long name loses its middle, unless that is what tells it from another. If nothing that fits
/// does so, the labels are numbered by their places.
pub(crate) fn labels<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let names = Vec::from_iter(names);
    let mut labels = Vec::from_iter(names.iter().map(|name| abridged(name, MOST_CHARS)));
    for alike in clashes(&labels) {
        let start = start_of_difference(&Vec::from_iter(alike.iter().map(|&index| names[index])));
        alike.into_iter().for_each(|index| labels[index] = cut_around(names[index], start));
    }
    if !clashes(&labels).is_empty() {
        labels.iter_mut().zip(1..).for_each(|(label, place)| label.insert_str(0, &format!("{place}. ")));
    }
    labels
}

/// The same, by name.
pub(crate) fn labels_by_name<'a>(
    names: impl IntoIterator<Item = &'a str> + Clone,
) -> HashMap<&'a str, String> {
    names.clone().into_iter().zip(labels(names)).collect()
}

/// The places of each label that comes more than once.
fn clashes(labels: &[String]) -> Vec<Vec<usize>> {
    let mut places = HashMap::<_, Vec<usize>>::new();
    labels.iter().enumerate().for_each(|(index, label)| places.entry(label).or_default().push(index));
    places.into_values().filter(|places| places.len() > 1).collect()
}

/// The characters before the word in which some names first differ, or before the last few of a long word.
fn start_of_difference(names: &[&str]) -> usize {
    let shared_with = |other: &&str| names[0].chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let shared = Vec::from_iter(names[0].chars().take(names.iter().map(shared_with).min().unwrap_or(0)));
    let word = shared.iter().rev().take_while(|&&c| c.is_alphanumeric() || ".=".contains(c)).take(HEAD);
    shared.len() - word.count()
}

/// A name's head, and as much as fits from its character `start` on.
fn cut_around(name: &str, start: usize) -> String {
    let mut kept = Vec::from_iter(name.chars());
    if start > HEAD + 1 {
        kept.splice(HEAD..start, ['…']);
    }
    if kept.len() > MOST_CHARS {
        kept.splice(MOST_CHARS - 1.., ['…']);
    }
    String::from_iter(kept)
}

/// Numbers that stand for the words which a PNG cannot show.
#[derive(Default)]
pub(crate) struct Key(Vec<String>);

impl Key {
    /// Puts a number such as `[3]` for each stretch that cannot be drawn, and gives those numbers. A stretch runs on over
    /// spaces, digits and punctuation.
    pub fn number(&mut self, text: &mut String) -> Vec<usize> {
        let is_lacking = |c: char| !c.is_control() && !can_draw(c);
        let mut numbers = Vec::new();
        while let Some(start) = text.find(is_lacking) {
            let mut parts = text[start..].split(|c: char| c.is_alphabetic() && can_draw(c));
            let words = parts.next().unwrap_or_default().trim_end_matches(|c| !is_lacking(c)).to_owned();
            let number = 1 + self.0.iter().position(|known| *known == words).unwrap_or(self.0.len());
            text.replace_range(start..start + words.len(), &format!("[{number}]"));
            self.0.extend((number > self.0.len()).then_some(words));
            numbers.push(number);
        }
        numbers
    }

    /// A line for each number, with what it stands for.
    pub fn lines(&self, numbers: impl IntoIterator<Item = usize>) -> String {
        numbers.into_iter().map(|number| format!("[{number}] {}\n", self.0[number - 1])).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Stream;

    #[test]
    fn a_cut_keeps_the_part_that_differs() {
        let names = ["0.1", "0.0001"]
            .map(|rate| format!("resnet20x256_selfplay_lr{rate}_batch1024_temperature1.0_final"));
        let found = labels(names.iter().map(String::as_str).chain(["base"]));
        assert_eq!(found, ["resnet20…lr0.1_batch1024_…", "resnet20…lr0.0001_batch10…", "base"]);
    }

    #[test]
    fn names_that_differ_anywhere_get_different_labels() {
        let mut stream = Stream::new(1);
        for _ in 0..200 {
            let mut name =
                || String::from_iter((0..70).map(|_| if stream.below(60) == 0 { 'é' } else { 'a' }));
            let names = std::collections::BTreeSet::from_iter((0..6).map(|_| name()));
            let found = labels(names.iter().map(String::as_str));
            assert!(
                clashes(&found).is_empty() && found.iter().all(|label| label.chars().count() < 30),
                "{found:?}"
            );
        }
    }

    #[test]
    fn what_the_font_cannot_draw_is_numbered() {
        let mut key = Key::default();
        let mut texts =
            ["SPRT of 오목 인공지능 against وكيل الذكاء 2", "오목 인공지능", "Гомоку Ελληνικός é"]
                .map(str::to_owned);
        let numbers = texts.each_mut().map(|text| key.number(text));
        assert_eq!(texts, ["SPRT of [1] against [2] 2", "[1]", "Гомоку Ελληνικός é"]);
        assert_eq!(key.lines(numbers[0].clone()), "[1] 오목 인공지능\n[2] وكيل الذكاء\n");
    }
}
