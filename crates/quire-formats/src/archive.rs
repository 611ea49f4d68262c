//! ZIP, tar and gzip. Their members are handed back unread, and a member's name is only ever a heading.

use std::io::{self, BufReader, Cursor, Read};

use flate2::read::MultiGzDecoder;
use quire_document::{Cause, Document, Error, Format, Limit, Limits, Warning, WarningKind};
use zip::result::ZipError;

use crate::package::Package;
use crate::{AttachedFile, Hints, ParsedFile};

const TAR_SIGNATURE_AT: usize = 257;
/// What operating systems leave in folders for themselves.
const LITTER: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];

pub(crate) fn is_tar(bytes: &[u8]) -> bool {
    bytes
        .get(TAR_SIGNATURE_AT..)
        .is_some_and(|rest| rest.starts_with(b"ustar\0") || rest.starts_with(b"ustar  \0"))
}

/// The members so far, and what could not be taken.
pub(crate) struct Members<'a> {
    limits: &'a Limits,
    unpacked: u64,
    document: Document,
    files: Vec<AttachedFile>,
}

impl<'a> Members<'a> {
    pub fn new(format: Format, parser: &str, limits: &'a Limits) -> Self {
        Self { limits, unpacked: 0, document: Document::new(format, parser), files: Vec::new() }
    }

    pub fn add(&mut self, hints: Hints, content: impl Read) -> Result<(), Error> {
        let last_name = hints.name.rsplit(['/', '\\']).next().unwrap_or_default();
        if LITTER.contains(&last_name) || last_name.starts_with("._") {
            return Ok(());
        }
        let (bytes, fault) = self.unpack(content)?;
        match fault {
            Some(fault) => {
                let damage = Warning::new(WarningKind::Damaged, not_read(&hints.name, &fault));
                self.lose(hints.name, damage, Cause::Corrupt);
            }
            None => self.files.push(AttachedFile { hints, bytes }),
        }
        Ok(())
    }

    /// What could be read, and the fault that stopped it.
    fn unpack(&mut self, content: impl Read) -> Result<(Vec<u8>, Option<io::Error>), Error> {
        let room = self.limits.most(Limit::InflatedBytes).saturating_sub(self.unpacked);
        let mut bytes = Vec::new();
        let outcome = content
            .take(room.min(self.limits.most(Limit::FileBytes)).saturating_add(1))
            .read_to_end(&mut bytes);
        self.unpacked += Limits::unpacked_bytes(bytes.len());
        self.limits.enforce(Limit::InflatedBytes, self.unpacked)?;
        self.limits.enforce(Limit::FileBytes, bytes.len() as u64)?;
        Ok((bytes, outcome.err()))
    }

    fn lose(&mut self, name: String, loss: Warning, cause: Cause) {
        self.document.warnings.push(Warning { attachment: Some(name), cause: Some(cause), ..loss });
    }

    pub fn warn(&mut self, warning: Warning) {
        self.document.warn_once(warning);
    }

    fn damaged(&mut self, detail: &str) {
        self.warn(Warning::new(WarningKind::Damaged, detail));
    }

    pub fn finish(self) -> ParsedFile {
        ParsedFile { document: self.document, attachments: self.files }
    }
}

fn not_read(name: &str, why: &dyn std::error::Error) -> String {
    format!("{name:?} was not read: {why}")
}

fn named(name: &str) -> Hints {
    Hints { name: name.to_owned(), mime: None }
}

pub(crate) fn read_zip(bytes: &[u8], limits: &Limits) -> Result<ParsedFile, Error> {
    let mut archive = Package::open(bytes, limits)?.archive;
    let mut members = Members::new(Format::Zip, "archive", limits);
    for index in 0..archive.len() {
        let name = archive.name_for_index(index).unwrap_or_default().to_owned();
        match archive.by_index(index) {
            Ok(member) if member.is_file() => members.add(named(&name), member)?,
            Ok(_) => {}
            Err(error) => {
                let cause = match error {
                    ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Cause::Encrypted,
                    ZipError::UnsupportedArchive(_) => Cause::UnknownFormat,
                    _ => Cause::Corrupt,
                };
                let loss = Warning::lost(not_read(&name, &error));
                members.lose(name, loss, cause);
            }
        }
    }
    Ok(members.finish())
}

pub(crate) fn read_tar(content: impl Read, limits: &Limits) -> Result<ParsedFile, Error> {
    let mut members = Members::new(Format::Tar, "archive", limits);
    // Members that are passed over must count too.
    let mut content = content.take(limits.most(Limit::InflatedBytes).saturating_add(1));
    let mut fault = None;
    for member in tar::Archive::new(&mut content).entries().map_err(Error::corrupt)? {
        match member {
            Ok(member) if member.header().entry_type().is_file() => {
                let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
                members.add(named(name.trim_start_matches("./")), member)?;
            }
            Ok(_) => {}
            Err(error) => fault = Some(error),
        }
    }
    // A compressed archive's checksum is at its very end.
    let fault = fault.or(check_tar_end(&mut content).err());
    if content.limit() == 0 {
        limits.enforce(Limit::InflatedBytes, u64::MAX)?;
    }
    if let Some(fault) = fault {
        members.damaged(&format!(
            "the archive is damaged or cut short, so text may be missing: {fault}"
        ));
    }
    Ok(members.finish())
}

/// A tar file ends with two blocks of zeros. The library stops at the first such block, and also
/// at the file's end, so it takes a zeroed header or a cut between two members for a proper end.
fn check_tar_end(rest: impl Read) -> io::Result<()> {
    let mut rest = BufReader::new(rest).bytes().peekable();
    if rest.peek().is_none() {
        return Err(io::Error::other("it lacks its end mark"));
    }
    let mut has_more = false;
    for byte in rest {
        has_more |= byte? != 0;
    }
    if has_more { Err(io::Error::other("it goes on after a block of zeros")) } else { Ok(()) }
}

pub(crate) fn read_gzip(bytes: &[u8], hints: &Hints, limits: &Limits) -> Result<ParsedFile, Error> {
    let mut content = MultiGzDecoder::new(bytes);
    let mut start = Vec::new();
    content
        .by_ref()
        .take(2 * TAR_SIGNATURE_AT as u64)
        .read_to_end(&mut start)
        .map_err(Error::corrupt)?;
    let holds_tar = is_tar(&start);
    let content = Cursor::new(start).chain(content);
    if holds_tar {
        return read_tar(content, limits);
    }
    let file_name = hints.name.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = file_name.rsplit_once('.').filter(|(_, ending)| ending.eq_ignore_ascii_case("gz"));
    let mut members = Members::new(Format::Gzip, "archive", limits);
    let (bytes, fault) = members.unpack(content)?;
    if let Some(fault) = fault {
        members
            .damaged(&format!("the file is damaged or cut short, so text may be missing: {fault}"));
    }
    members
        .files
        .push(AttachedFile { hints: named(name.map_or(file_name, |(stem, _)| stem)), bytes });
    Ok(members.finish())
}
