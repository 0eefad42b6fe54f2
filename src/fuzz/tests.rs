use super::{PARSERS, Parser};
use crate::game::Stream;

const TRIALS: u64 = 300;
const NUMBERS: [&str; 9] =
    ["0", "1", "2", "-1", "33", "65535", "4294967296", "999999999999999", "18446744073709551615"];
const JUNK: [&[u8]; 14] = [
    b"",
    b"\"",
    b"\n",
    b"\r",
    b",",
    b":",
    b"..",
    b"[",
    b"]",
    b"(",
    b"\\",
    b"\xff",
    "é".as_bytes(),
    b"<script>",
];

/// Changes a number, puts junk in, repeats a stretch, or cuts the end off.
fn damage(bytes: &mut Vec<u8>, stream: &mut Stream) {
    let start = stream.below(bytes.len() + 1);
    let end = bytes.len().min(start + stream.below(3) * stream.below(20));
    let digits = |from: usize, wanted: bool| {
        from + bytes[from..].iter().take_while(|c| c.is_ascii_digit() == wanted).count()
    };
    let (range, new) = match stream.below(8) {
        0..4 => (
            digits(start, false)..digits(digits(start, false), true),
            stream.pick(&NUMBERS).unwrap().as_bytes().to_vec(),
        ),
        4 | 5 => (start..end, stream.pick(&JUNK).unwrap().to_vec()),
        6 => (start..start, bytes[start..end].to_vec()),
        _ => (start..bytes.len(), Vec::new()),
    };
    bytes.splice(range, new);
}

fn check(parser: &Parser) {
    let folder = tempfile::tempdir().unwrap();
    for sample in parser.samples {
        assert!(parser.accepts(sample.as_bytes(), folder.path()), "{}: {sample}", parser.name);
    }
    for mut stream in (0..TRIALS).map(Stream::new) {
        let mut bytes = stream.pick(parser.samples).unwrap().as_bytes().to_vec();
        (0..=stream.below(3)).for_each(|_| damage(&mut bytes, &mut stream));
        let survived = std::panic::catch_unwind(|| parser.accepts(&bytes, folder.path())).is_ok();
        assert!(survived, "{}: {}", parser.name, bytes.escape_ascii());
    }
}

#[test]
fn damaged_input_is_read_soundly_or_refused() {
    PARSERS.iter().for_each(check);
}

#[test]
fn a_checkpoint_whose_counts_are_impossible_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let parser = PARSERS.iter().find(|p| p.name == "checkpoint").unwrap();
    for (sample, sound, damaged) in [
        (0, r#""verdict":null"#, r#""verdict":"H1""#),
        (0, r#""moves":[13,"#, r#""moves":[18446744073709551615,"#),
        (2, r#""plies":2"#, r#""plies":65535"#),
        (2, r#""moves":1,"#, r#""moves":18446744073709551615,"#),
    ] {
        assert!(
            !parser.accepts(parser.samples[sample].replacen(sound, damaged, 1).as_bytes(), folder.path()),
            "{damaged}"
        );
    }
}
