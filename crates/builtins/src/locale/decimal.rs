//! Decimal numbers of any length, rounded at a given place. A place is a power of ten.

use crate::numeric::format::decimal_digits;

#[derive(Clone)]
pub(super) struct Decimal {
    pub is_negative: bool,
    /// With no zero at either end, so zero itself has none.
    digits: Vec<u8>,
    /// The place of the first digit.
    magnitude: i32,
}

impl Decimal {
    fn new(is_negative: bool, digits: &str, magnitude: i32) -> Decimal {
        Decimal {
            is_negative,
            digits: digits.trim_end_matches('0').bytes().map(|digit| digit - b'0').collect(),
            magnitude,
        }
    }

    /// `number` is finite.
    pub fn from_number(number: f64) -> Decimal {
        let (digits, magnitude) = decimal_digits(number.abs(), None);
        Decimal::new(number.is_sign_negative(), &digits, magnitude)
    }

    /// Reads every digit of a decimal literal that has no sign. Its exponent must be small enough for a double.
    pub fn from_literal(is_negative: bool, text: &str) -> Decimal {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        let digits = digits.trim_start_matches('0');
        let magnitude = digits.len() as i32 - fraction.len() as i32 - 1 + exponent.parse().unwrap_or(0);
        Decimal::new(is_negative, digits, magnitude)
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    pub fn magnitude(&self) -> i32 {
        if self.is_zero() { 0 } else { self.magnitude }
    }

    /// The place of the last digit that is not zero.
    pub fn last_place(&self) -> i32 {
        if self.is_zero() { 0 } else { self.magnitude + 1 - self.digits.len() as i32 }
    }

    pub fn digit(&self, place: i32) -> u8 {
        usize::try_from(self.magnitude - place)
            .ok()
            .and_then(|index| self.digits.get(index))
            .map_or(0, |&digit| digit)
    }

    pub fn shifted(mut self, places: i32) -> Decimal {
        self.magnitude += places;
        self
    }

    /// Drops the digits below `place`. `mode` is a value of the option `roundingMode`.
    pub fn rounded(mut self, place: i32, mode: &str) -> Decimal {
        if self.is_zero() || self.last_place() >= place {
            return self;
        }
        let is_tie = self.digit(place - 1) == 5 && self.last_place() == place - 1;
        let grows = match mode {
            _ if mode.starts_with("half") && !is_tie => self.digit(place - 1) >= 5,
            "ceil" | "halfCeil" => !self.is_negative,
            "floor" | "halfFloor" => self.is_negative,
            "trunc" | "halfTrunc" => false,
            "halfEven" => self.digit(place) % 2 == 1,
            _ => true,
        };
        self.digits.truncate((self.magnitude + 1 - place).max(0) as usize);
        while self.digits.pop_if(|digit| *digit == if grows { 9 } else { 0 }).is_some() {}
        match self.digits.last_mut() {
            Some(digit) if grows => *digit += 1,
            None if grows => (self.digits, self.magnitude) = (vec![1], place.max(self.magnitude + 1)),
            _ => {}
        }
        self
    }
}
