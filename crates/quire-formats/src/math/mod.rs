//! Equations as TeX, from Office's markup and from MathML.

mod mathml;
mod office;

pub(crate) use mathml::tex as from_mathml;
pub(crate) use office::tex as from_office;
