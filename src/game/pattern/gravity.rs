//! What each side has to hope for under gravity, where a threat may have to wait until the cell below it is filled.

use crate::game::{Cells, GravityMasks, GravityPosition, WindowStarts};

/// The worth of each thing that a side can have. Vertical windows get none, since any stone on top ends them.
pub(crate) struct EvalWeights {
    /// A window of k cells with none of the opponent's stones.
    pub open: i32,
    /// More if it lacks at most three stones, and more again for at most two.
    pub lacks_three: i32,
    pub lacks_two: i32,
    /// A threat that is not directly above one of the opponent's.
    pub threat: i32,
    /// More if it is one cell above a playable one, or two.
    pub imminent: [i32; 2],
    /// More if it is directly above another.
    pub stacked: i32,
    /// More if it would fall to its owner once the other columns are full, and no lower threat would come first.
    pub zugzwang: i32,
}

impl EvalWeights {
    /// The totals of the side to move and of the other. `open` is each one's open windows.
    #[inline(always)]
    pub fn of<const W: usize>(
        &self,
        masks: &GravityMasks<W>,
        bitboards: &GravityPosition<W>,
        open: [WindowStarts<W>; 2],
    ) -> [i32; 2] {
        Cells::<W>::outlined(
            #[inline(always)]
            || {
                // Whoever would play the board's last cell gets every second row from the top.
                let plays_last = (masks.rules.area() as i32 - bitboards.stones) % 2 == 1;
                let own_rows =
                    if plays_last { masks.alternate_rows } else { masks.cells - masks.alternate_rows };
                let playable = masks.playable(bitboards);
                let mut totals = [0; 2];
                let (own, other) = (bitboards.own_threats - playable, bitboards.other_threats - playable);
                let first = masks.cells - masks.above(own & own_rows | (other - own_rows));
                let sides = [
                    (bitboards.own, own, other, own_rows),
                    (bitboards.other, other, own, masks.cells - own_rows),
                ];
                for (side, (stones, threats, against, rows)) in sides.into_iter().enumerate() {
                    let [.., two, three] = masks.windows_lacking::<4>(stones);
                    let threats = threats - against.raised(1);
                    let mut add = |worth: i32, cells: Cells<W>| totals[side] += worth * cells.len() as i32;
                    for direction in 1..4 {
                        let open = open[side][direction];
                        add(self.open, open);
                        add(self.lacks_three, open & three[direction]);
                        add(self.lacks_two, open & two[direction]);
                    }
                    add(self.threat, threats);
                    add(self.imminent[0], threats & playable.raised(1));
                    add(self.imminent[1], threats & playable.raised(2));
                    add(self.stacked, threats & threats.raised(1));
                    add(self.zugzwang, threats & rows & first);
                }
                totals
            },
        )
    }
}
