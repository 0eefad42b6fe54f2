//! Openings that took a search to find. Every pairing and thread wants the same ones at about the same time.

use std::sync::{Mutex, OnceLock, PoisonError};

use crate::error::Result;
use crate::game::notation::replay;
use crate::game::{Cell, Position};

const SLOTS: usize = 256;

/// An opening, and the number that it is known by.
type Kept = Mutex<Option<(u64, Vec<Cell>)>>;

#[derive(Debug, Default)]
pub(super) struct Recent(OnceLock<Vec<Kept>>);

impl Recent {
    /// Turns `position` into the opening with this `number`. If that is not kept, `find` leaves it there.
    pub fn deal(
        &self,
        number: u64,
        position: &mut Position,
        find: impl FnOnce(&mut Position) -> Result<()>,
    ) -> Result<()> {
        let slots = self.0.get_or_init(|| (0..SLOTS).map(|_| Kept::default()).collect());
        let mut slot = slots[number as usize % SLOTS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, moves)) = slot.as_ref().filter(|(kept, _)| *kept == number) {
            return replay(moves, position);
        }
        find(position)?;
        *slot = Some((number, position.moves().to_vec()));
        Ok(())
    }
}
