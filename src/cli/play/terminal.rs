//! The full screen, with a cursor for the arrow keys and the mouse.

use std::io::{self, Write, stdout};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};

use console::style;
use crossterm::event::{
    self, Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};

use super::screen::{Exit, Screen, receive};
use crate::error::{Error, Result};
use crate::game::notation::{CELL_WIDTH, Diagram, MARGIN};
use crate::game::{Cell, Position, Side};

/// The lines above the board's first row: the heading and the column letters.
const ABOVE: usize = 2;
/// The lines kept free under the board, for messages and the prompt.
const BELOW: usize = 5;

pub(super) struct Terminal {
    events: Receiver<Event>,
    halt: &'static AtomicBool,
    heading: String,
    position: Option<Position>,
    cursor: Cell,
    /// The rows and columns in view. A board too large for the screen scrolls with the cursor.
    view: [Range<usize>; 2],
    messages: Vec<String>,
}

fn failed(error: io::Error) -> Error {
    Error::writing(Path::new("the terminal"), &error)
}

impl Terminal {
    pub fn open(halt: &'static AtomicBool) -> Result<Self> {
        terminal::enable_raw_mode().map_err(failed)?;
        let (sender, events) = mpsc::channel();
        // In raw mode Ctrl-C is only a key, and it must be seen while the computer thinks too.
        std::thread::spawn(move || {
            while let Ok(event) = event::read() {
                if matches!(
                    event,
                    Event::Key(KeyEvent { code: KeyCode::Char('c'), modifiers: KeyModifiers::CONTROL, .. })
                ) {
                    halt.store(true, Ordering::Relaxed);
                }
                let _ = sender.send(event);
            }
        });
        let opened = Self {
            events,
            halt,
            heading: String::new(),
            position: None,
            cursor: Cell::ORIGIN,
            view: [0..0, 0..0],
            messages: Vec::new(),
        };
        execute!(stdout(), terminal::EnterAlternateScreen, event::EnableMouseCapture).map_err(failed)?;
        Ok(opened)
    }

    fn board_lines(&mut self, (width, height): (usize, usize), with_cursor: bool) -> Vec<String> {
        let Some(position) = &self.position else { return Vec::new() };
        let mut diagram = Diagram::new(position);
        diagram.rows = scrolled(
            &self.view[0],
            diagram.rows.end,
            height.saturating_sub(ABOVE + BELOW),
            self.cursor.row(),
        );
        diagram.cols = scrolled(
            &self.view[1],
            diagram.cols.end,
            width.saturating_sub(MARGIN) / CELL_WIDTH,
            self.cursor.col(),
        );
        self.view = [diagram.rows.clone(), diagram.cols.clone()];
        diagram.lines(|cell, face| {
            let styled = match position.stone(cell) {
                _ if diagram.is_winning(cell) => style(&face).green().bold(),
                Some(Side::Black) => style(&face).cyan().bold(),
                Some(Side::White) => style(&face).yellow().bold(),
                None => style(&face).dim(),
            };
            // The angle brackets show the cursor where there is no colour.
            if with_cursor && cell == self.cursor {
                style(format!(">{}<", &face[1..2])).reverse().to_string()
            } else {
                styled.to_string()
            }
        })
    }

    fn draw(&mut self, prompt: &str, with_cursor: bool) -> Result<(), Exit> {
        let size =
            terminal::size().ok().filter(|&(width, height)| width > 0 && height > 0).unwrap_or((80, 24));
        let (width, height) = (usize::from(size.0), usize::from(size.1));
        let mut lines = vec![style(console::truncate_str(&self.heading, width, "…")).bold().to_string()];
        lines.extend(self.board_lines((width, height), with_cursor));
        let messages: Vec<String> = self
            .messages
            .iter()
            .flat_map(|message| textwrap::wrap(message, width))
            .map(String::from)
            .collect();
        let room = height.saturating_sub(lines.len() + 1);
        lines.extend((messages.len() < room).then(String::new));
        lines.extend_from_slice(&messages[messages.len().saturating_sub(room)..]);
        lines.push(prompt.chars().skip(prompt.chars().count().saturating_sub(width - 1)).collect());
        let mut frame = Vec::new();
        for (line, row) in lines.iter().zip(0..) {
            queue!(
                frame,
                cursor::MoveTo(0, row),
                Clear(ClearType::UntilNewLine),
                crossterm::style::Print(line)
            )
            .map_err(failed)?;
        }
        queue!(frame, Clear(ClearType::FromCursorDown)).map_err(failed)?;
        Ok(stdout().write_all(&frame).and_then(|()| stdout().flush()).map_err(failed)?)
    }

    fn nudge(&mut self, down: isize, right: isize) {
        let moved =
            self.cursor.row().checked_add_signed(down).zip(self.cursor.col().checked_add_signed(right));
        self.cursor = moved.and_then(|(row, col)| self.aimed_at(row, col)).unwrap_or(self.cursor);
    }

    /// Where a stone would land, if this place is on the board.
    fn aimed_at(&self, row: usize, col: usize) -> Option<Cell> {
        let position = self.position.as_ref()?;
        Cell::new(row, col)
            .filter(|&cell| position.rules().contains(cell))
            .map(|cell| position.grid().landing(cell))
    }

    fn clicked(&self, click: MouseEvent) -> Option<Cell> {
        let (MouseEventKind::Down(MouseButton::Left), [rows, cols]) = (click.kind, self.view.clone()) else {
            return None;
        };
        let down = usize::from(click.row).checked_sub(ABOVE)?;
        let across = usize::from(click.column).checked_sub(MARGIN)? / CELL_WIDTH;
        self.aimed_at(rows.into_iter().nth(down)?, cols.into_iter().nth(across)?)
    }

    /// Acts on a key, and gives the answer if the key completes one.
    fn press(&mut self, key: KeyEvent, typed: &mut String, for_move: bool) -> Result<Option<String>, Exit> {
        match (key.code, key.modifiers == KeyModifiers::CONTROL) {
            (KeyCode::Char('d'), true) => return Err(Exit::Quit),
            (KeyCode::Enter | KeyCode::Char(' '), false) if for_move && typed.is_empty() => {
                return Ok(Some(self.cursor.to_string()));
            }
            (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => return Ok(Some(typed.trim().to_owned())),
            (KeyCode::Esc, _) | (KeyCode::Char('u'), true) => typed.clear(),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(typed.pop()),
            (KeyCode::Char(c), false) => typed.push(c),
            (KeyCode::Up, _) => self.nudge(-1, 0),
            (KeyCode::Down, _) => self.nudge(1, 0),
            (KeyCode::Left, _) => self.nudge(0, -1),
            (KeyCode::Right, _) => self.nudge(0, 1),
            _ => {}
        }
        Ok(None)
    }
}

/// The view of `room` out of `all` lines that is nearest the old one and holds `focus`.
fn scrolled(old: &Range<usize>, all: usize, room: usize, focus: usize) -> Range<usize> {
    let room = room.clamp(1, all);
    let start = old.start.clamp((focus + 1).saturating_sub(room), focus).min(all - room);
    start..start + room
}

impl Screen for Terminal {
    fn begin(&mut self, heading: &str) -> Result<(), Exit> {
        self.heading = heading.to_owned();
        self.position = None;
        self.messages = Vec::new();
        Ok(())
    }

    fn show(&mut self, position: &Position) -> Result<(), Exit> {
        if self.position.replace(position.clone()).is_none() {
            self.messages.push("Arrow keys move the cursor, >.<; Enter or a click plays there.".to_owned());
        }
        let centre = Cell::at(position.rules().rows() / 2, position.rules().cols() / 2);
        // The cursor offers a move, and must not hide the last one.
        let last = position.moves().last().copied().unwrap_or(centre);
        let distance = |cell: Cell| {
            position.grid().landing(last).row().abs_diff(cell.row()) + cell.col().abs_diff(last.col())
        };
        self.cursor = position.grid().allowed_cells().min_by_key(|&cell| distance(cell)).unwrap_or(last);
        self.draw("", false)
    }

    fn say(&mut self, text: &str) -> Result<(), Exit> {
        self.messages.extend(text.lines().map(str::to_owned));
        self.draw("", false)
    }

    fn ask(&mut self, prompt: &str, for_move: bool) -> Result<String, Exit> {
        let mut typed = String::new();
        loop {
            let place =
                if for_move && typed.is_empty() { format!(" [{}]", self.cursor) } else { String::new() };
            self.draw(&format!("{prompt}{place}: {typed}"), for_move)?;
            let answer = match receive(&self.events, self.halt)? {
                Event::Key(key) if !key.is_release() => self.press(key, &mut typed, for_move)?,
                Event::Mouse(click) if for_move => self.clicked(click).map(|cell| cell.to_string()),
                _ => None,
            };
            if let Some(answer) = answer {
                self.messages.clear();
                return Ok(answer);
            }
        }
    }

    fn point_at(&mut self, cell: Cell) {
        self.cursor = cell;
    }
}

impl Drop for Terminal {
    /// Restores the terminal, and leaves the last board on it.
    fn drop(&mut self) {
        let _ = execute!(stdout(), event::DisableMouseCapture, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
        if let Some(position) = &self.position {
            let _ = write!(stdout(), "{}\n{}", self.heading, Diagram::new(position).plain());
        }
    }
}
