//! The options of a number format that are about money.

use pancake_eval::{Completion, key};

use super::options::Options;
use super::service::Record;
use super::unsupported;

/// The currencies that are not shown by their code, with their symbols and narrow symbols.
const SYMBOLS: &[(&str, &str, &str)] = &[
    ("AUD", "A$", "$"),
    ("BRL", "R$", "R$"),
    ("CAD", "CA$", "$"),
    ("CNY", "CN¥", "¥"),
    ("EUR", "€", "€"),
    ("GBP", "£", "£"),
    ("HKD", "HK$", "$"),
    ("ILS", "₪", "₪"),
    ("INR", "₹", "₹"),
    ("JPY", "¥", "¥"),
    ("KRW", "₩", "₩"),
    ("MXN", "MX$", "$"),
    ("NZD", "NZ$", "$"),
    ("PHP", "₱", "₱"),
    ("TWD", "NT$", "$"),
    ("USD", "$", "$"),
    ("VND", "₫", "₫"),
    ("XAF", "FCFA", "FCFA"),
    ("XCD", "EC$", "$"),
    ("XCG", "Cg.", "Cg."),
    ("XOF", "F\u{202f}CFA", "F\u{202f}CFA"),
    ("XPF", "CFPF", "CFPF"),
    ("XXX", "¤", "¤"),
];

/// The currencies that do not have two decimals.
const DECIMALS: [(i32, &str); 3] = [
    (
        0,
        "ADP AFN ALL BIF BYR CLP COP DJF ESP GNF HUF IDR IQD IRR ISK ITL JPY KMF KPW KRW LAK LBP LUF MGA MGF \
         MMK MRO PKR PYG RWF SLL SOS STD SYP TMM TRL UGX UYI VND VUV XAF XOF XPF YER ZMK ZWD",
    ),
    (3, "BHD JOD KWD LYD OMR TND"),
    (4, "CLF UYW"),
];

pub(super) struct Currency {
    code: String,
    display: &'static str,
    /// The code, if the currency has no symbol or the options ask for none.
    pub symbol: String,
    pub is_accounting: bool,
}

impl Currency {
    /// The options are checked even for a number that is not money.
    pub fn read(options: &Options, is_money: bool) -> Completion<Option<Currency>> {
        let vm = options.vm;
        let code = options.text(key!("currency"))?.map(|code| code.to_ascii_uppercase());
        let is_valid = |code: &str| code.len() == 3 && code.bytes().all(|letter| letter.is_ascii_uppercase());
        if let Some(code) = code.as_ref().filter(|code| !is_valid(code)) {
            return Err(vm.range_error(format!("Invalid currency code : {code}")));
        }
        let display =
            options.word(key!("currencyDisplay"), &["symbol", "narrowSymbol", "code"])?.unwrap_or("symbol");
        let sign = options.word(key!("currencySign"), &["standard", "accounting"])?;
        if !is_money {
            return Ok(None);
        }
        let code = code.ok_or_else(|| vm.type_error("Currency code is required with currency style."))?;
        let symbol = match (display, SYMBOLS.iter().find(|row| row.0 == code)) {
            ("narrowSymbol", None) => {
                return Err(unsupported(vm, format!("narrowSymbol for currency {code}")));
            }
            ("narrowSymbol", Some(&(.., narrow))) => narrow,
            ("code", _) | (_, None) => &code,
            (_, Some(&(_, symbol, _))) => symbol,
        };

        Ok(Some(Currency { symbol: symbol.into(), code, display, is_accounting: sign == Some("accounting") }))
    }

    pub fn decimals(&self) -> i32 {
        DECIMALS.iter().find(|row| row.1.contains(&self.code)).map_or(2, |row| row.0)
    }

    pub fn resolve(&self, resolved: &Record) {
        resolved
            .add(key!("currency"), self.code.as_str())
            .add(key!("currencyDisplay"), self.display)
            .add(key!("currencySign"), if self.is_accounting { "accounting" } else { "standard" });
    }
}
