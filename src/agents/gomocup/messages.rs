//! What engines say of a move before they give it. The protocol sets no form for that, so this knows those of Rapfi
//! and its imitators, PentaZen, AlphaGomoku, KataGomo, Pela and kinarow.

use super::protocol::SCORE_KEY;
use crate::agents::Evaluation;
use crate::records::Annotation;

/// Keeps the most telling of the lines before a move, and of equals the last.
#[derive(Default)]
pub(crate) struct Messages {
    /// 2 for a line with an evaluation, 1 for one with a depth, and 0 for any other.
    rank: u8,
    line: String,
    /// From the extension's own line, which outweighs any other.
    stated: Option<f64>,
    /// Rapfi's tree search gives its total on a line of its own, after those of the moves.
    visits: Option<u64>,
}

impl Messages {
    /// Takes the text after `MESSAGE` or `DEBUG`.
    pub fn hear(&mut self, text: &str) {
        if let Some(score) = text.strip_prefix(SCORE_KEY) {
            self.stated = score.trim().parse().ok();
            return;
        }
        let line = Message::new(text);
        self.visits = line.count(&["visit"]).or(self.visits);
        let rank = if line.evaluation().is_some() { 2 } else { line.depth().is_some().into() };
        if rank >= self.rank && !line.is_aside() {
            self.rank = rank;
            self.line = text.to_owned();
        }
    }

    /// Takes a line that has no `MESSAGE`. PentaZen prints its depth as a raw byte, which at 10 and 13 cuts its line in two.
    pub fn hear_remainder(&mut self, text: &str) {
        let line = Message::new(text);
        if line.after(&["ev"]).is_some() && line.after(&["nd"]).is_some() {
            self.hear(text);
        }
    }

    pub fn annotate(&self, annotation: &mut Annotation) {
        let line = Message::new(&self.line);
        annotation.say(self.stated.or(line.score()), &self.line);
        annotation.depth = line.depth();
        annotation.nodes = self.visits.or(line.nodes());
    }
}

/// A line's words, in lower case.
struct Message(Vec<String>);

impl Message {
    fn new(text: &str) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || matches!(c, '|' | ','));
        Self(words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect())
    }

    /// The word after the first of these keys that the line has.
    fn after(&self, keys: &[&str]) -> Option<&str> {
        keys.iter()
            .find_map(|key| self.0.windows(2).find(|pair| pair[0] == *key))
            .map(|pair| pair[1].as_str())
    }

    /// Whether it is about some other move: from pondering, or a variation after the first.
    fn is_aside(&self) -> bool {
        let first = self.0.first().map_or("", String::as_str);
        let numbered = first.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let variation = numbered.or(self.after(&["multipv"])).and_then(|number| number.parse::<u32>().ok());
        first == "[pondering]" || variation.is_some_and(|number| number > 1)
    }

    fn evaluation(&self) -> Option<&str> {
        let own = self.after(&["score"]).filter(|_| self.depth().is_some() && self.nodes().is_some());
        self.after(&["eval", "ev", "winrate", "(1)"]).or(own)
    }

    fn score(&self) -> Option<f64> {
        let value = self.evaluation()?;
        let decided = [
            (&["+m", "+v", "w", "win-in-"][..], 1.0),
            (&["likely-win"], Evaluation::Likely { wins: true }.score()),
            (&["likely-loss"], Evaluation::Likely { wins: false }.score()),
            (&["-m", "-v", "l", "loss-in-"], 0.0),
            (&["d"], 0.5),
        ];
        // The plies to the end follow the word, or a star if they are unknown.
        let word = value.trim_end_matches(|c: char| c.is_ascii_digit() || c == '*');
        match decided.iter().find(|(words, _)| words.contains(&word)) {
            Some(&(_, score)) => Some(score),
            None if self.after(&["winrate"]).is_some() => {
                Some(value.trim_end_matches('%').parse::<f64>().ok()? / 100.0)
            }
            // PentaZen's estimates have no known scale. Rapfi's default one is also ours.
            None if self.after(&["nd"]).is_some() => None,
            None => Some(Evaluation::Estimate(value.parse().ok()?).score()),
        }
    }

    /// Of `15-24`, the depth that was completed.
    fn depth(&self) -> Option<u64> {
        self.after(&["depth", "dep"])?.split('-').next()?.parse().ok()
    }

    fn nodes(&self) -> Option<u64> {
        self.count(&["nodes", "node", "nd", "n", "visits", "v"])
    }

    /// The number after one of these keys, such as `73k`.
    fn count(&self, keys: &[&str]) -> Option<u64> {
        let count = self.after(keys)?;
        let power = "kmgt".find(count.chars().last()?).map_or(0, |place| place as u32 + 1);
        count.trim_end_matches(['k', 'm', 'g', 't']).parse::<u64>().ok()?.checked_mul(1000_u64.pow(power))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_a_raw_byte_has_cut_keeps_its_score() {
        let mut messages = Messages::default();
        let mut read = Annotation::default();
        messages.hear("dep \u{9}-\u{f} ev 20 nd 5k");
        messages.hear("dep");
        messages.hear_remainder("-\u{f} ev +v15 nd 90k");
        messages.hear_remainder("eval 3");
        messages.annotate(&mut read);
        assert_eq!((read.score, read.nodes), (Some(1.0), Some(90_000)));
    }

    #[test]
    fn each_engines_form_is_read() {
        for (lines, expected) in [
            (
                "Speed 422K | Depth 15-24 | Eval -215 | Node 73K | Time 175ms\nBestline I9 I7",
                "0.254 15 73000",
            ),
            ("depth 15-24 ev +M5 n 2M n/ms 422 tm 175 pv I9\ndepth 15 multipv 2 ev -9", "1.000 15 2000000"),
            ("Depth 3-4 | Eval -M16\n[Pondering] Depth 9-9 | Eval 50", "0.000 3 -"),
            ("Depth 3-4 | Eval -VAL_INF", "- 3 -"),
            (
                "(1) 85 (W 55.10, D 10.70, S 0.21) | V 12K | SD 14 | I9 I7\n(2) 3 (W 1, D 1) | V 1",
                "0.605 - 12000",
            ),
            ("dep 12-20 ev -53 nd 90k tm 152 sp 592", "- 12 90000"),
            ("dep \u{1}-\u{fffd} ev -v14 nd 9", "0.000 - 9"),
            ("depth 1-9 ev 61.3 winrate 55.2 drawrate 12.2 n 4810 n/s 9600 tm 501 pv Xh7", "0.613 1 4810"),
            ("depth 1-9 ev D12 winrate 0 drawrate 100 n 4", "0.500 1 4"),
            ("Visits 1200 Winrate 61.30% Drawrate 12.20% Time 0.501 PV H8", "0.613 - 1200"),
            ("(1) 85 (W 55.10) | V 12K | I9\nSpeed 9K | Visit 40K | Time 1s", "0.605 - 40000"),
            ("eval weights loaded\neval done\ndepth 2 eval loading", "- 2 -"),
            ("depth 2, nodes 817", "- 2 817"),
            ("depth 14 score loss-in-4 nodes 180", "0.000 14 180"),
            ("kinarow_score 0.25\nmy score 7 is no score", "0.250 - -"),
            ("kinarow_score 7", "- - -"),
        ] {
            let mut messages = Messages::default();
            let mut read = Annotation::default();
            lines.lines().for_each(|line| messages.hear(line));
            messages.annotate(&mut read);
            let score = read.score.map(|score| format!("{score:.3}"));
            let found = [score, read.depth.map(|n| n.to_string()), read.nodes.map(|n| n.to_string())];
            assert_eq!(found.map(|field| field.unwrap_or("-".to_owned())).join(" "), expected, "{lines}");
        }
    }
}
