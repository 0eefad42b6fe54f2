//! The colours of charts, in a light theme and a dark one. Files have the light theme, and a page follows its reader's.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rgb(pub [u8; 3]);

impl Rgb {
    const fn of(hex: u32) -> Self {
        let [_, red, green, blue] = hex.to_be_bytes();
        Self([red, green, blue])
    }

    /// The colour a `share` of the way from this one to `other`.
    fn towards(self, other: Self, share: f64) -> Self {
        let channel = |i: usize| f64::from(self.0[i]) * (1.0 - share) + f64::from(other.0[i]) * share;
        Self([0, 1, 2].map(|i| channel(i).round() as u8))
    }

    /// Black or white, whichever has more contrast with it. That is always above WCAG's 4.5 to 1.
    fn ink(self) -> Self {
        let [red, green, blue] =
            self.0.map(|channel| libm::pow((f64::from(channel) / 255.0 + 0.055) / 1.055, 2.4));
        let luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
        Self::of(if (luminance + 0.05) / 0.05 > 1.05 / (luminance + 0.05) { 0 } else { 0xffffff })
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0[0], self.0[1], self.0[2])
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Colour {
    pub light: Rgb,
    pub dark: Rgb,
}

impl Colour {
    const fn themed(light: u32, dark: u32) -> Self {
        Self { light: Rgb::of(light), dark: Rgb::of(dark) }
    }

    /// The same in both themes.
    pub const fn fixed(hex: u32) -> Self {
        Self::themed(hex, hex)
    }

    /// From orange at a score of 0, through grey, to blue at 1.
    pub fn of_score(score: f64) -> Self {
        let end = if score < 0.5 { LOST } else { WON };
        let strength = (2.0 * score - 1.0).abs();
        Self { light: EVEN.light.towards(end.light, strength), dark: EVEN.dark.towards(end.dark, strength) }
    }

    /// The colour of text on this one.
    pub fn ink(self) -> Self {
        Self { light: self.light.ink(), dark: self.dark.ink() }
    }
}

/// The background. `style.css` has it too.
pub(crate) const PAPER: Colour = Colour::themed(0xffffff, 0x1c1f26);
pub(crate) const INK: Colour = Colour::themed(0x1f2430, 0xe8eaef);
pub(crate) const MUTED: Colour = Colour::themed(0x5a6170, 0xa6adbb);
pub(crate) const GREY: Colour = Colour::themed(0xb0b5bf, 0x5c6370);
pub(crate) const FAINT: Colour = Colour::themed(0xe2e5ea, 0x383d49);
/// Okabe and Ito's hues, which stay apart under the common colour blindnesses, at a contrast of 3 to 1 or more with the
/// background. The first two have 4.5 to 1, and so serve for text.
pub(crate) const PALETTE: [Colour; 8] = [
    Colour::themed(0x0072b2, 0x4da3e8),
    Colour::themed(0xc25000, 0xf0803c),
    Colour::themed(0x009e73, 0x2fc49a),
    Colour::themed(0xc46a9c, 0xe394c0),
    Colour::themed(0xc08400, 0xf0b429),
    Colour::themed(0x3b9ad0, 0xa8e0f5),
    Colour::themed(0x000000, 0xffffff),
    Colour::themed(0x857f00, 0xf0e442),
];
pub(crate) const GOOD: Colour = PALETTE[0];
pub(crate) const BAD: Colour = PALETTE[1];

/// The ends and the middle of the scale of scores. All of it takes dark text in the light theme, and light in the dark.
const LOST: Colour = Colour::themed(0xf29a55, 0xa84a10);
const EVEN: Colour = Colour::themed(0xeff1f4, 0x2e333d);
const WON: Colour = Colour::themed(0x5aabe3, 0x1a6cab);
