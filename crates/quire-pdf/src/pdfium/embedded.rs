//! What a file holds beside its pages: attached files, and a form that is made from XML.

use super::{File, contents_from, string_from};

/// A form whose pages are made from its XML when it is opened.
const DYNAMIC_XFA: i32 = 2;

impl File {
    pub fn attachment_count(&self) -> u32 {
        unsafe { self.api.FPDFDoc_GetAttachmentCount(self.handle) }.max(0) as u32
    }

    /// Its name, and its bytes if the file has them.
    pub fn attachment(&self, index: u32) -> (String, Option<Vec<u8>>) {
        let api = self.api;
        let attachment = unsafe { api.FPDFDoc_GetAttachment(self.handle, index as i32) };
        let name = string_from(|buffer, length| unsafe {
            api.FPDFAttachment_GetName(attachment, buffer.cast(), length)
        });
        let bytes = contents_from(|buffer, length, needed| unsafe {
            api.FPDFAttachment_GetFile(attachment, buffer, length, needed)
        });
        (name, bytes)
    }

    pub fn has_dynamic_form(&self) -> bool {
        unsafe { self.api.FPDF_GetFormType(self.handle) == DYNAMIC_XFA }
    }
}
