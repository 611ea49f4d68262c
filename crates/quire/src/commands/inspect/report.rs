//! The report's HTML. It has no script and loads nothing, and the document's words are only ever text in it.

use std::collections::HashMap;
use std::fmt::{self, Display, Write};
use std::ops::Range;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use quire_document::{Block, Content, Document, Furniture, Page, Rect, Span, Table, render};
use quire_engine::Conversion;

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' | '<' | '>' | '"' | '\'' => write!(out, "&#{};", letter as u32),
            _ => out.write_char(letter),
        })
    }
}

/// Where a chunk starts or ends.
struct Cut {
    /// In bytes of the text.
    at: usize,
    is_start: bool,
    html: String,
}

struct Report<'a> {
    html: String,
    text: &'a str,
    /// In the order of the text.
    cuts: Vec<Cut>,
}

/// `pictures` has a JPEG for each page that could be drawn.
pub fn write(
    conversion: &Conversion,
    document: &Document,
    pictures: &[Option<Vec<u8>>],
    furniture: Furniture,
) -> Result<String, fmt::Error> {
    let rendered = render(document, furniture);
    let spans: HashMap<usize, &Span> =
        rendered.spans.iter().map(|span| (span.block, span)).collect();
    let mut report = Report { html: String::new(), text: &rendered.text, cuts: cuts(conversion) };
    report.head(conversion, document)?;
    let mut blocks = document.blocks.iter().enumerate().peekable();
    let unpaged = document.pages.is_empty().then_some(None);
    for page in document.pages.iter().map(Some).chain(unpaged) {
        let on_page: Vec<_> = std::iter::from_fn(|| {
            blocks.next_if(|(_, block)| {
                block.attachment.is_none() && block.page == page.map(|page| page.number)
            })
        })
        .collect();
        if let Some(Page { number, quality, ocr, parser, .. }) = page {
            let parser = Escaped(parser.as_deref().unwrap_or(&document.parser));
            write!(
                report.html,
                "<h2 id=page-{number}>Page {number} <small>{parser}, quality {quality}{}</small></h2>",
                if *ocr { ", OCR" } else { "" }
            )?;
        }
        report.html.push_str("<section class=page>");
        if let Some(page) = page
            && let Some(Some(picture)) = pictures.get(page.number as usize - 1)
        {
            report.figure(page, picture, &on_page)?;
        }
        report.html.push_str("<ol>");
        for (position, (index, block)) in on_page.iter().enumerate() {
            report.block(*index, position + 1, block, spans.get(index).copied())?;
        }
        report.html.push_str("</ol></section>\n");
    }
    report.attachments(document, &blocks.collect::<Vec<_>>(), &spans)?;
    Ok(report.html)
}

fn cuts(conversion: &Conversion) -> Vec<Cut> {
    let mut bytes_at = conversion.text().char_indices().map(|(at, _)| at).enumerate().peekable();
    let mut cuts = Vec::new();
    for chunk in conversion.chunks() {
        while bytes_at.next_if(|(chars, _)| *chars < chunk.char_offset).is_some() {}
        let at = bytes_at.peek().map_or(conversion.text().len(), |(_, at)| *at);
        let index = chunk.index;
        let path = chunk.heading_path.join(" > ");
        cuts.push(Cut {
            at,
            is_start: true,
            html: format!(
                "<mark title=\"{}\">chunk {index}, {} tokens</mark>",
                Escaped(&path),
                chunk.tokens
            ),
        });
        cuts.push(Cut {
            at: at + chunk.text.len(),
            is_start: false,
            html: format!("<mark class=end>end of {index}</mark>"),
        });
    }
    cuts.sort_by_key(|cut| (cut.at, cut.is_start));
    cuts
}

/// A block's class in the style sheet, which is also its label.
fn class(content: &Content) -> &'static str {
    match content {
        Content::Heading { .. } => "heading",
        Content::Table(_) | Content::Data(_) => "table",
        Content::Paragraph(_) | Content::PictureText(_) => "paragraph",
        Content::RunOn(_) => "run-on",
        Content::ListItem { .. } => "list-item",
        Content::Quote(_) => "quote",
        Content::Code { .. } => "code",
        Content::Formula(_) => "formula",
        Content::Picture(_) => "picture",
        Content::Caption(_) => "caption",
        Content::Footnote { .. } => "footnote",
        Content::Furniture(_) => "furniture",
    }
}

/// What a block's label says besides its class.
fn detail(content: &Content) -> String {
    match content {
        Content::Heading { level, .. } => format!(", level {level}"),
        Content::Table(table) => {
            let rows = table.rows().len();
            format!(", {rows} × {}, confidence {}", table.columns(), table.confidence)
        }
        Content::Data(_) => ", saved as data".to_owned(),
        Content::PictureText(_) => ", in the picture".to_owned(),
        _ => String::new(),
    }
}

fn svg_rect(class: &str, bounds: &Rect) -> String {
    format!(
        "<rect class=\"{class}\" x=\"{:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{:.1}\"/>",
        bounds.left,
        bounds.top,
        bounds.width(),
        bounds.height()
    )
}

impl Report<'_> {
    fn head(&mut self, conversion: &Conversion, document: &Document) -> fmt::Result {
        let title = Escaped(&conversion.title);
        let source = Escaped(&conversion.source.name);
        let style = include_str!("report.css");
        let format = conversion.format.name();
        let blocks = document.blocks.len();
        let chunks = conversion.chunks().len();
        write!(
            self.html,
            "<!doctype html><meta charset=utf-8><meta http-equiv=Content-Security-Policy content=\"{POLICY}\">"
        )?;
        write!(
            self.html,
            "<meta name=viewport content=\"width=device-width\"><title>{title}</title><style>{style}</style>"
        )?;
        write!(
            self.html,
            "<header><h1>{title}</h1><p>{source}, read as {format}. Blocks: {blocks}. Chunks: {chunks}.</p>"
        )?;
        if !conversion.warnings.is_empty() {
            self.html.push_str("<ul class=warnings>");
            for warning in &conversion.warnings {
                let link =
                    warning.page.map(|page| format!(" href=#page-{page}")).unwrap_or_default();
                write!(self.html, "<li><a{link}>{}</a></li>", Escaped(&warning.to_string()))?;
            }
            self.html.push_str("</ul>");
        }
        self.html.write_str("</header>\n")
    }

    /// The blocks from the first attachment on, page by page. Those pages are not drawn.
    fn attachments(
        &mut self,
        document: &Document,
        blocks: &[(usize, &Block)],
        spans: &HashMap<usize, &Span>,
    ) -> fmt::Result {
        let paths = document.metadata.attachment_paths();
        let place = |block: &Block| (block.attachment, block.page);
        for on_page in blocks.chunk_by(|(_, block), (_, next)| place(block) == place(next)) {
            let (_, first) = on_page[0];
            if let Some(index) = first.attachment {
                let path = Escaped(&paths[index.position()]);
                match document.page_of(first) {
                    Some(Page { number, quality, ocr, parser, .. }) => {
                        let own_parser = &document.metadata.attachments[index.position()].parser;
                        let parser = Escaped(parser.as_ref().unwrap_or(own_parser));
                        let ocr = if *ocr { ", OCR" } else { "" };
                        write!(self.html, "<h2>Page {number} of {path} ")?;
                        write!(self.html, "<small>{parser}, quality {quality}{ocr}</small></h2>")?;
                    }
                    None => write!(self.html, "<h2>Attachment {path}</h2>")?,
                }
            }
            self.html.push_str("<section class=page><ol>");
            for ((index, block), position) in on_page.iter().zip(1..) {
                self.block(*index, position, block, spans.get(index).copied())?;
            }
            self.html.push_str("</ol></section>\n");
        }
        Ok(())
    }

    fn figure(&mut self, page: &Page, picture: &[u8], blocks: &[(usize, &Block)]) -> fmt::Result {
        let Page { number, width, height, .. } = page;
        write!(
            self.html,
            "<figure><img alt=\"Page {number}\" src=\"data:image/jpeg;base64,{}\">",
            STANDARD.encode(picture)
        )?;
        write!(self.html, "<svg viewBox=\"0 0 {width} {height}\" preserveAspectRatio=none>")?;
        for ((index, block), position) in blocks.iter().zip(1..) {
            let Some(bounds) = &block.bounds else { continue };
            write!(
                self.html,
                "<a class={} href=\"#block-{index}\">{}",
                class(&block.content),
                svg_rect("block", bounds)
            )?;
            if let Content::Table(table) = &block.content {
                self.html.extend(table.cell_boxes.iter().map(|cell| svg_rect("cell", cell)));
            }
            write!(
                self.html,
                "<text x=\"{:.1}\" y=\"{:.1}\">{position}</text></a>",
                (bounds.left - 1.5).max(9.0),
                bounds.top + 6.0
            )?;
        }
        self.html.write_str("</svg></figure>")
    }

    fn block(
        &mut self,
        index: usize,
        position: usize,
        block: &Block,
        span: Option<&Span>,
    ) -> fmt::Result {
        let class = class(&block.content);
        let detail = detail(&block.content);
        let left_out = if span.is_none() { ", not in the text" } else { "" };
        write!(
            self.html,
            "<li class={class} id=block-{index}><b>{position}. {class}{detail}{left_out}</b>"
        )?;
        if let Some(reason) = &block.reason {
            write!(self.html, " <small class=reason>{}</small>", Escaped(reason))?;
        }
        match (&block.content, span) {
            (Content::Table(table), Some(span)) => self.table(table, span)?,
            (_, Some(span)) => {
                self.html.push_str("<div>");
                let mut done = span.range.start;
                for cut in &self.cuts[self.cuts_in(&span.range)] {
                    write!(self.html, "{}{}", Escaped(&self.text[done..cut.at]), cut.html)?;
                    done = cut.at;
                }
                write!(self.html, "{}</div>", Escaped(&self.text[done..span.range.end]))?;
            }
            (content, None) => write!(
                self.html,
                "<div>{}</div>",
                Escaped(&content.text().map(|text| text.spelt()).unwrap_or_default())
            )?,
        }
        self.html.write_str("</li>")
    }

    fn table(&mut self, table: &Table, span: &Span) -> fmt::Result {
        let Some(parts) = &span.table else { return Ok(()) };
        let head_rows = table.rows().len() - parts.rows.len();
        self.html.push_str("<table>");
        for (index, row) in table.rows().iter().enumerate() {
            let tag = if index < table.header_rows() { "th" } else { "td" };
            self.html.push_str("<tr>");
            for cell in row {
                write!(
                    self.html,
                    "<{tag} rowspan={} colspan={}>{}</{tag}>",
                    cell.row_span,
                    cell.column_span,
                    Escaped(&cell.text.spelt())
                )?;
            }
            let body_row = index.checked_sub(head_rows).map(|row| &parts.rows[row]);
            let end = body_row.map_or(parts.head.end, |row| row.end);
            let start = match body_row {
                _ if index == 0 => span.range.start,
                Some(row) => row.start,
                None => end,
            };
            let marks: String = self.cuts[self.cuts_in(&(start..end))]
                .iter()
                .map(|cut| cut.html.as_str())
                .collect();
            write!(self.html, "<td class=cuts>{marks}</td></tr>")?;
        }
        self.html.write_str("</table>")
    }

    /// The chunks that start or end within a range.
    fn cuts_in(&self, range: &Range<usize>) -> Range<usize> {
        let before =
            |at: usize| self.cuts.partition_point(|cut| (cut.at, cut.is_start) < (at, true));
        before(range.start)..before(range.end)
    }
}
