//! The names in a form part's `Content-Disposition`. Multer's reader gives no file name unless it is
//! plain UTF-8, and the file would then pass for an option.

use encoding_rs::{Encoding, UTF_8};
use percent_encoding::percent_decode;

pub(crate) struct Disposition {
    pub field: Option<String>,
    /// Bytes that are not UTF-8, and whose charset is not stated, become U+FFFD.
    pub file_name: Option<String>,
}

/// A name in lower case, and a value without its quotes.
type Parameter = (String, Vec<u8>);

impl Disposition {
    pub fn read(header: &[u8]) -> Self {
        let parameters = parameters(header);
        let plain = |name| Some(String::from_utf8_lossy(value(&parameters, name)?).into_owned());
        let file_name = extended_file_name(&parameters).or_else(|| plain("filename"));
        Self { field: plain("name"), file_name }
    }
}

fn value<'a>(parameters: &'a [Parameter], name: &str) -> Option<&'a [u8]> {
    parameters.iter().find(|(own, _)| own == name).map(|(_, value)| &value[..])
}

/// RFC 2231's `filename*=charset'language'name`, whole or in numbered sections.
fn extended_file_name(parameters: &[Parameter]) -> Option<String> {
    let mut encoding = UTF_8;
    let mut name = Vec::new();
    let sections = parameters.iter().filter(|(key, _)| key.starts_with("filename*"));
    for (index, (key, section)) in sections.enumerate() {
        if !key.ends_with('*') {
            name.extend(section);
            continue;
        }
        let mut encoded = &section[..];
        let fields: Vec<_> = section.splitn(3, |byte| *byte == b'\'').collect();
        if let (0, &[charset, _language, rest]) = (index, &fields[..]) {
            encoding = Encoding::for_label_no_replacement(charset).unwrap_or(UTF_8);
            encoded = rest;
        }
        name.extend(percent_decode(encoded));
    }
    (!name.is_empty()).then(|| encoding.decode(&name).0.into_owned())
}

fn parameters(mut rest: &[u8]) -> Vec<Parameter> {
    /// A long name in sections has a dozen, and each costs more memory than its bytes.
    const MOST_PARAMETERS: usize = 100;
    let mut parameters = Vec::new();
    while parameters.len() < MOST_PARAMETERS
        && let Some(equals) = rest.iter().position(|byte| *byte == b'=')
    {
        let name = rest[..equals].rsplit(|byte| *byte == b';').next().unwrap_or_default();
        let name = String::from_utf8_lossy(name.trim_ascii()).to_ascii_lowercase();
        rest = rest[equals + 1..].trim_ascii_start();
        parameters.push((name, take_value(&mut rest)));
    }
    parameters
}

/// A backslash escapes only a quote, since clients send Windows paths as they are.
fn take_value(rest: &mut &[u8]) -> Vec<u8> {
    let Some(mut quoted) = rest.strip_prefix(b"\"") else {
        let end = rest.iter().position(|byte| *byte == b';').unwrap_or(rest.len());
        let (value, after) = rest.split_at(end);
        *rest = after;
        return value.trim_ascii().to_vec();
    };
    let mut value = Vec::new();
    loop {
        quoted = match quoted {
            [] => break,
            [b'"', after @ ..] => {
                quoted = after;
                break;
            }
            [b'\\', byte @ b'"', after @ ..] | [byte, after @ ..] => {
                value.push(*byte);
                after
            }
        };
    }
    *rest = quoted;
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_is_found_however_a_client_writes_it() {
        let cases: [(&[u8], &str); 10] = [
            (b"name=files; filename=a b.txt", "a b.txt"),
            (b"FileName=\"a; name=b.txt\"; Name=\"files\"", "a; name=b.txt"),
            (br#"name="files"; filename="C:\new\"a\".txt""#, r#"C:\new"a".txt"#),
            (b"name=files; filename=\"\"", ""),
            (b"name=files; filename=\"open.txt", "open.txt"),
            (b"name=files; filename=\"sp\xf3\xb3ka.txt\"", "sp\u{fffd}ka.txt"),
            (b"name=files; filename*=ISO-8859-2'pl'sp%F3%B3ka.txt", "spółka.txt"),
            (b"name=files; filename=\"=?utf-8?B?xYI=?=\"; filename*=utf-8''%C5%82", "ł"),
            (b"name=files; filename*=; filename=a.txt", "a.txt"),
            (b"name=files; filename*0*=utf-8''%C5; filename*1*=%82; filename*2=\"%41\"", "ł%41"),
        ];
        for (parameters, name) in cases {
            let read = Disposition::read(&[b"form-data; ", parameters].concat());
            assert_eq!(read.field.as_deref(), Some("files"), "{name}");
            assert_eq!(read.file_name.as_deref(), Some(name));
        }
        assert_eq!(Disposition::read(b"form-data; name=\"filename=a\"").file_name, None);
    }
}
