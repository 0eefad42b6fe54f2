//! RenjuNet's database: XML that lists rules and players, and then the games that refer to them.

use std::collections::{HashMap, HashSet};

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::game::{GameRecord, Games, PartialRules, RecordText, player_name};
use crate::error::{Error, Result, excerpt};
use crate::game::notation::parse_cells;
use crate::game::{Outcome, Reason, Rule, Side};
use crate::units::Size;

pub(super) fn is_rif(text: &str) -> bool {
    text.trim_start().starts_with('<') && text.contains("<database")
}

struct Database<'a> {
    file: RecordText<'a>,
    xml: Reader<&'a [u8]>,
    /// The line that reading has reached, and the bytes before that point.
    line: u64,
    counted: usize,
    /// Names, by their ids.
    rules: HashMap<String, String>,
    players: HashMap<String, String>,
    names_in_use: HashSet<String>,
    is_closed: bool,
}

pub(super) fn read(file: RecordText<'_>) -> Games<'_> {
    let mut xml = Reader::from_str(file.text);
    xml.config_mut().expand_empty_elements = true;
    let (rules, players, names_in_use) = Default::default();
    let mut database =
        Database { file, xml, line: 1, counted: 0, rules, players, names_in_use, is_closed: false };
    Box::new(std::iter::from_fn(move || {
        let game = database.next_game().map_err(|error| error.on_line(database.line)).transpose();
        database.is_closed |= matches!(game, Some(Err(_)));
        game
    }))
}

fn malformed(error: impl std::fmt::Display) -> Error {
    Error::input(format!("this is not RenjuNet's XML ({}): download it again", excerpt(&error.to_string())))
}

/// An attribute's value, which is empty if it is missing.
fn attribute(element: &BytesStart<'_>, name: &str) -> Result<String> {
    let Some(found) = element.try_get_attribute(name).map_err(malformed)? else { return Ok(String::new()) };
    Ok(quick_xml::escape::unescape(&found.value).map_err(malformed)?.into_owned())
}

impl<'a> Database<'a> {
    fn next_event(&mut self) -> Result<Event<'a>> {
        let event = self.xml.read_event();
        let bytes = self.file.text.as_bytes();
        let end = bytes.len().min(self.xml.buffer_position() as usize).max(self.counted);
        self.line += memchr::memchr_iter(b'\n', &bytes[self.counted..end]).count() as u64;
        self.counted = end;
        event.map_err(malformed)
    }

    fn next_game(&mut self) -> Result<Option<GameRecord>> {
        let mut game: Option<GameRecord> = None;
        while !self.is_closed {
            match self.next_event()? {
                Event::Start(element) => match (element.name().as_ref(), &mut game) {
                    ("rule", _) => {
                        drop(self.rules.insert(attribute(&element, "id")?, attribute(&element, "name")?))
                    }
                    ("player", _) => self.add_player(&element)?,
                    ("game", _) => game = Some(self.start_game(&element)?),
                    ("move", Some(game)) => {
                        parse_cells(&self.xml.read_text(element.name()).map_err(malformed)?, &mut game.moves)?
                    }
                    _ => {}
                },
                Event::End(element) if element.name().as_ref() == "game" => return Ok(game),
                Event::End(element) => self.is_closed = element.name().as_ref() == "database",
                Event::Eof => return Err(malformed("it ends before </database>")),
                _ => {}
            }
        }
        Ok(None)
    }

    fn add_player(&mut self, element: &BytesStart<'_>) -> Result<()> {
        let id = attribute(element, "id")?;
        let first = attribute(element, "name")?;
        let last = attribute(element, "surname")?;
        let name = player_name(&format!("{first} {last}"))?.unwrap_or_else(|| "player".to_owned());
        // Namesakes are different people.
        let name =
            if self.names_in_use.insert(name.clone()) { name } else { format!("{name} ({})", excerpt(&id)) };
        self.players.insert(id, name);
        Ok(())
    }

    fn start_game(&self, element: &BytesStart<'_>) -> Result<GameRecord> {
        let player = |side: Side| {
            let id = attribute(element, side.name())?;
            let unlisted =
                || Error::input(format!("player {:?} is not listed: give the whole database", excerpt(&id)));
            self.players.get(&id).cloned().ok_or_else(unlisted)
        };
        let score = attribute(element, "bresult")?.parse::<f64>().ok();
        let winners = [(1.0, Some(Side::Black)), (0.5, None), (0.0, Some(Side::White))];
        let winner = winners.into_iter().find(|&(points, _)| score == Some(points));
        let mut record = GameRecord {
            line: self.line,
            board: PartialRules { size: Some(Size { rows: 15, cols: 15 }), ..PartialRules::default() },
            players: [Some(player(Side::Black)?), Some(player(Side::White)?)],
            recorded: winner.map(|(_, winner)| Outcome::new(winner, Reason::Recorded)),
            ..GameRecord::default()
        };
        // Its rules are renju's opening rules, but for a few that have gomoku in their names.
        match self
            .rules
            .get(&attribute(element, "rule")?)
            .filter(|name| name.to_lowercase().contains("gomoku"))
        {
            Some(name) => record.note_unknown_rule(name, self.file.flags),
            None => record.board.rule = Some(Rule::Renju),
        }
        Ok(record)
    }
}
