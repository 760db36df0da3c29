//! Dates as people type them. One without an offset is in local time.

use chrono::{DateTime, Datelike, Local, NaiveDate, NaiveTime, TimeZone};

use crate::model::Time;

const DATES: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%a, %d %B %Y",
    "%A, %B %d, %Y",
    "%Y%m%d",
];
const DAY_OR_MONTH_FIRST: &[&str] = &["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"];
const CLOCKS: &[&str] = &["%I:%M %p", "%I:%M:%S %p", "%H:%M:%S%.f", "%H:%M"];

/// The time that `text` starts with, and the rest of it. `None` if it starts with no date.
pub(super) fn leading(text: &str) -> Option<Result<(Time, &str), String>> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let (date, rest) = match leading_date(text)? {
        Ok(found) => found,
        Err(cause) => return Some(Err(cause)),
    };
    let after_date = rest.trim_start_matches(['T', 't', ' ', ',']);
    let clock = CLOCKS.iter().find_map(|f| NaiveTime::parse_and_remainder(after_date, f).ok());
    let (clock, rest) = clock.unwrap_or((NaiveTime::MIN, rest));
    let naive = date.and_time(clock);
    let (zone, after_zone) = rest.trim_start().split_once(' ').unwrap_or((rest.trim_start(), ""));
    let zone = if zone.eq_ignore_ascii_case("utc") { "Z" } else { zone };
    Some(Ok(
        match DateTime::parse_from_str(&format!("{naive} {zone}"), "%Y-%m-%d %H:%M:%S%.f %#z") {
            Ok(time) => (time, after_zone),
            // An hour that a clock change skipped has no local reading.
            Err(_) => match Local.from_local_datetime(&naive).earliest() {
                Some(local) => (local.fixed_offset(), rest),
                None => (naive.and_utc().fixed_offset(), rest),
            },
        },
    ))
}

/// A date such as 03/04/2026, which can be read in two ways, is an error.
fn leading_date(text: &str) -> Option<Result<(NaiveDate, &str), String>> {
    if let Some(found) = DATES.iter().find_map(|format| date_in(format, text)) {
        return Some(Ok(found));
    }
    let mut readings = DAY_OR_MONTH_FIRST.iter().filter_map(|format| date_in(format, text));
    let (date, rest) = readings.next()?;
    if readings.any(|other| other != (date, rest)) {
        let typed = &text[..text.len() - rest.len()];
        return Some(Err(format!("the date {typed} could be day first or month first")));
    }
    Some(Ok((date, rest)))
}

fn date_in<'a>(format: &str, text: &'a str) -> Option<(NaiveDate, &'a str)> {
    let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
    let ends_in_mid_number = rest.starts_with(|c: char| c.is_ascii_digit());
    (date.year() >= 1970 && !ends_in_mid_number).then_some((date, rest))
}

pub(super) fn parse(text: &str) -> Result<Time, String> {
    let read = leading(text.trim_end_matches(['"', '\'', ' ']));
    Ok(read.ok_or_else(|| format!("`{text}` is not a date"))??.0)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    fn spellings_of_one_day_agree(
        #[values(
            "2026-11-23",
            "2026/11/23 9:15",
            "23.11.2026",
            "23 Nov 2026",
            "NOVEMBER 23, 2026",
            "11/23/2026",
            "23/11/2026"
        )]
        text: &str,
    ) {
        assert_eq!(super::parse(text).unwrap().date_naive().to_string(), "2026-11-23");
    }

    #[rstest]
    #[case("2026-11-03T09:15:00+02:00", "2026-11-03T09:15:00+02:00")]
    #[case("'2026-11-03 9:15 pm UTC'", "2026-11-03T21:15:00+00:00")]
    fn an_offset_is_kept(#[case] text: &str, #[case] expected: &str) {
        assert_eq!(super::parse(text).unwrap().to_rfc3339(), expected);
    }

    #[test]
    fn an_ambiguous_date_is_not_guessed() {
        assert!(super::parse("03/11/2026").unwrap_err().contains("day first or month first"));
    }
}
