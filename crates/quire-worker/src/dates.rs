//! A document's own date, which its records carry only if it is a real one.

use chrono::{DateTime, Datelike, NaiveDate};

/// Programs that have no date write the first day of their calendar: one before this year, or one of these.
const EARLIEST_YEAR: i32 = 1602;
const UNSET_DAYS: [&str; 4] = ["1899-12-30", "1900-01-01", "1970-01-01", "1980-01-01"];
const SPELLINGS: [&str; 6] =
    ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %B %Y", "%B %d, %Y"];

/// RFC 3339, or a date alone where the zone is not known.
pub(crate) fn real(written: &str) -> Option<String> {
    let written = written.trim();
    let (day, spelt) = match DateTime::parse_from_rfc3339(written) {
        Ok(moment) => (moment.date_naive(), written.replacen(' ', "T", 1)),
        Err(_) => day_of(written).map(|day| (day, day.to_string()))?,
    };
    let is_unset = day.year() < EARLIEST_YEAR || UNSET_DAYS.contains(&day.to_string().as_str());
    (!is_unset && day.year() <= 9999).then_some(spelt)
}

fn day_of(written: &str) -> Option<NaiveDate> {
    let before_time = |spelling: &&str| {
        let (day, rest) = NaiveDate::parse_and_remainder(written, spelling).ok()?;
        (day.year() >= EARLIEST_YEAR && (rest.is_empty() || rest.starts_with(['T', ' '])))
            .then_some(day)
    };
    let of_mail = || DateTime::parse_from_rfc2822(written).ok().map(|moment| moment.date_naive());
    SPELLINGS.iter().find_map(before_time).or_else(of_mail)
}

#[cfg(test)]
mod tests {
    use super::real;

    #[test]
    fn a_date_is_kept_in_any_plain_spelling_and_nothing_else_is() {
        assert_eq!(real("2025-03-04T10:00:00+01:00").as_deref(), Some("2025-03-04T10:00:00+01:00"));
        for written in [
            "2025-03-04",
            " 2025-3-4 10:00",
            "2025-03-04T10:00:00.123",
            "04.03.2025",
            "4 March 2025",
            "March 4, 2025",
            "Tue, 4 Mar 2025 10:00:00 +0100",
        ] {
            assert_eq!(real(written).as_deref(), Some("2025-03-04"), "{written}");
        }
        for written in [
            "last week",
            "{{date}}",
            "2025-02-30",
            "03/04/2025",
            "04.03.25",
            "0101-01-01T00:00:00+00:00",
            "1601-01-01T00:00:00Z",
            "2025",
        ] {
            assert_eq!(real(written), None, "{written}");
        }
    }
}
