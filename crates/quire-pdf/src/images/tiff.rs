//! TIFF through the system's libtiff, which Tesseract brings with it. No Rust decoder reads all that
//! scanners and fax machines write: two-dimensional Group 3, palettes, old JPEG.
//!
//! What makes the calls sound: the library is never unloaded; the handle is owned by one value; each
//! field is read into the type that libtiff documents for it; and the raster has the size passed with it.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_void};
use std::io::{Seek, Write};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::sync::LazyLock;

use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{DynamicImage, RgbImage};
use libloading::Library;
use quire_document::{Cause, Error, PageIndex};

const LIBRARIES: [&str; 2] = ["libtiff.so.6", "libtiff.so.5"];
const SUBFILE_TYPE: u32 = 254;
const WIDTH: u32 = 256;
const HEIGHT: u32 = 257;
const ORIENTATION: u32 = 274;
const X_RESOLUTION: u32 = 282;
const Y_RESOLUTION: u32 = 283;
/// The subfile types of a thumbnail and a mask.
const NO_PAGE: u32 = 0b101;
/// A fax's pixels are up to twice as high as wide. A file that claims much more is wrong.
const MOST_STRETCH: f32 = 4.0;

type Handle = *mut c_void;

struct Api {
    open: unsafe extern "C" fn(c_int, *const c_char, *const c_char) -> Handle,
    close: unsafe extern "C" fn(Handle),
    next_directory: unsafe extern "C" fn(Handle) -> c_int,
    is_last_directory: unsafe extern "C" fn(Handle) -> c_int,
    directory_offset: unsafe extern "C" fn(Handle) -> u64,
    set_directory: unsafe extern "C" fn(Handle, u64) -> c_int,
    field: unsafe extern "C" fn(Handle, u32, ...) -> c_int,
    read: unsafe extern "C" fn(Handle, u32, u32, *mut u32, c_int, c_int) -> c_int,
    _library: Library,
}

fn load(name: &str) -> Result<Api, libloading::Error> {
    unsafe {
        let library = Library::new(name)?;
        Ok(Api {
            open: *library.get("TIFFFdOpen")?,
            close: *library.get("TIFFClose")?,
            next_directory: *library.get("TIFFReadDirectory")?,
            is_last_directory: *library.get("TIFFLastDirectory")?,
            directory_offset: *library.get("TIFFCurrentDirOffset")?,
            set_directory: *library.get("TIFFSetSubDirectory")?,
            field: *library.get("TIFFGetField")?,
            read: *library.get("TIFFReadRGBAImageOriented")?,
            _library: library,
        })
    }
}

pub(crate) struct Tiff {
    api: &'static Api,
    handle: Handle,
    pub(super) pages: Vec<Directory>,
    /// Whether the last page that was found points to another.
    pub(super) lacks_pages: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Directory {
    offset: u64,
    width: u32,
    height: u32,
    orientation: u16,
    /// A pixel's height over its width.
    stretch: f32,
}

impl Directory {
    pub fn shown_size(&self) -> (u32, u32) {
        let scaled = |side: u32, by: f32| (side as f32 * by.max(1.0)).round() as u32;
        (scaled(self.width, self.stretch.recip()), scaled(self.height, self.stretch))
    }
}

impl Tiff {
    pub fn open(bytes: &[u8]) -> Result<Self, Error> {
        static API: LazyLock<Option<Api>> =
            LazyLock::new(|| LIBRARIES.iter().find_map(|name| load(name).ok()));
        // Not an outage: waiting would not bring the library, and other formats do without it.
        let api = API.as_ref().ok_or_else(|| {
            Error::new(
                Cause::UnknownFormat,
                "a TIFF is read with libtiff, which is missing; install libtiff6",
            )
        })?;
        let memory = in_memory(bytes).map_err(|error| {
            Error::new(Cause::Unavailable, format!("cannot hold a TIFF: {error}"))
        })?;
        let handle = unsafe { (api.open)(memory.as_raw_fd(), c"document".as_ptr(), c"r".as_ptr()) };
        if handle.is_null() {
            return Err(Error::corrupt("it starts as a TIFF, but its first page cannot be found"));
        }
        // libtiff closes it from now on.
        let _ = memory.into_raw_fd();
        let mut file = Self { api, handle, pages: Vec::new(), lacks_pages: false };
        loop {
            if file.field(SUBFILE_TYPE, 0u32) & NO_PAGE == 0 || file.pages.is_empty() {
                let stretch = file.field(X_RESOLUTION, 0f32) / file.field(Y_RESOLUTION, 0f32);
                file.pages.push(Directory {
                    offset: unsafe { (api.directory_offset)(handle) },
                    width: file.field(WIDTH, 0),
                    height: file.field(HEIGHT, 0),
                    orientation: file.field(ORIENTATION, 1),
                    stretch: if (MOST_STRETCH.recip()..MOST_STRETCH).contains(&stretch) {
                        stretch
                    } else {
                        1.0
                    },
                });
            }
            let is_last = unsafe { (api.is_last_directory)(handle) } != 0;
            if unsafe { (api.next_directory)(handle) } != 1 {
                file.lacks_pages = !is_last;
                return Ok(file);
            }
        }
    }

    fn field<T>(&self, tag: u32, mut value: T) -> T {
        unsafe { (self.api.field)(self.handle, tag, &raw mut value) };
        value
    }

    /// A page with square pixels, and the turn that it still needs.
    pub fn decode(&mut self, index: PageIndex) -> Result<(DynamicImage, Orientation), Error> {
        let page @ Directory { offset, width, height, orientation, .. } =
            self.pages[index.position()];
        let mut raster = vec![0u32; width as usize * height as usize];
        // Asking for the file's own orientation leaves the rows as they are stored.
        let is_read = unsafe {
            (self.api.set_directory)(self.handle, offset) == 1
                && (self.api.read)(
                    self.handle,
                    width,
                    height,
                    raster.as_mut_ptr(),
                    orientation.into(),
                    1,
                ) == 1
        };
        if !is_read {
            return Err(Error::corrupt("the page's pixels cannot be decoded"));
        }
        // libtiff gives colours already multiplied by their opacity.
        let over_white = |[red, green, blue, alpha]: [u8; 4]| {
            [red, green, blue].map(|level| level.saturating_add(!alpha))
        };
        let pixels = raster.into_iter().flat_map(|pixel| over_white(pixel.to_le_bytes())).collect();
        let mut image =
            DynamicImage::from(RgbImage::from_raw(width, height, pixels).unwrap_or_default());
        let (shown_width, shown_height) = page.shown_size();
        if (shown_width, shown_height) != (width, height) {
            image = image.resize_exact(shown_width, shown_height, FilterType::Triangle);
        }
        Ok((image, Orientation::from_exif(orientation as u8).unwrap_or(Orientation::NoTransforms)))
    }
}

impl Drop for Tiff {
    fn drop(&mut self) {
        unsafe { (self.api.close)(self.handle) };
    }
}

/// A file that is on no disk, since libtiff reads from a descriptor.
fn in_memory(bytes: &[u8]) -> std::io::Result<std::fs::File> {
    let mut file =
        std::fs::File::from(rustix::fs::memfd_create("tiff", rustix::fs::MemfdFlags::CLOEXEC)?);
    file.write_all(bytes)?;
    file.rewind().map(|()| file)
}
