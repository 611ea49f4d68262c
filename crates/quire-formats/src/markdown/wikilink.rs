//! Links between notes, written `[[Note]]`.

/// The note that `Note#Heading|shown words` links to.
pub(super) fn linked_note(target: &str) -> String {
    target.split(['#', '|']).next().unwrap_or_default().trim_end_matches('\\').trim().to_owned()
}
