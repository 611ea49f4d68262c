//! The names that Docling's `ocr_lang` gives a language, as Tesseract's codes.

/// Each of Tesseract's codes, and then the language's other names: its ISO 639-1 code, its other
/// ISO 639-2 codes, and what EasyOCR and RapidOCR call it.
const NAMES: &str = "afr af, amh am, ara ar, asm as, aze az, bel be, ben bn, bod bo tib, bos bs, bre br, \
    bul bg, cat ca, ces cs cze, chi_sim zh zho chi ch ch_sim chinese, chi_tra ch_tra chinese_cht, \
    cos co, cym cy wel, dan da, deu de ger, div dv, dzo dz, ell el gre, eng en english, epo eo, \
    est et, eus eu baq, fao fo, fas fa per, fil tl tgl, fin fi, fra fr fre, fry fy, gla gd, gle ga, \
    glg gl, guj gu, hat ht, heb he, hin hi, hrv hr, hun hu, hye hy arm, iku iu, ind id, isl is ice, \
    ita it, jav jv, jpn ja japan, kan kn, kat ka geo, kaz kk, khm km, kir ky, kmr ku kur, \
    kor ko korean, lao lo, lat la, lav lv, lit lt, ltz lb, mal ml, mar mr, mkd mk mac, mlt mt, \
    mon mn, mri mi mao, msa ms may, mya my bur, nep ne, nld nl dut, nor no nb nn nob nno, oci oc, \
    ori or, pan pa, pol pl, por pt, pus ps, que qu, ron ro rum, rus ru, san sa, sin si, slk sk slo, \
    slv sl, snd sd, spa es, sqi sq alb, srp sr rs_cyrillic, srp_latn rs_latin, sun su, swa sw, \
    swe sv, tam ta, tat tt, tel te, tgk tg, tha th, tir ti, ton to, tur tr, uig ug, ukr uk, urd ur, \
    uzb uz, vie vi, yid yi, yor yo";

/// `asked` is an engine's own code, or a BCP 47 tag with or without `iso:`. An unknown one is kept.
pub(super) fn tesseract_code(asked: &str) -> String {
    let asked = asked.trim().to_ascii_lowercase();
    let mut subtags = asked.strip_prefix("iso:").unwrap_or(&asked).split('-');
    let language = subtags.next().unwrap_or_default();
    let known = NAMES.split(", ").find(|names| names.split(' ').any(|name| name == language));
    let code = known.and_then(|names| names.split(' ').next()).unwrap_or(language);
    // Tesseract has a file for each script of these languages.
    match (code, subtags.next()) {
        ("chi_sim", Some("hant" | "tw" | "hk" | "mo")) => "chi_tra".to_owned(),
        ("srp", Some(script @ "latn")) | ("aze" | "uzb", Some(script @ "cyrl")) => {
            format!("{code}_{script}")
        }
        _ => code.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_leads_to_tesseracts_code() {
        let cases: [(&[&str], &str); 6] = [
            (&["deu", "ger", "de", "de-DE", "iso:de", "ISO:ger", "iso:de-Latn"], "deu"),
            (&["iso:zh", "iso:zh-Hans-TW", "ch_sim", "chi_sim"], "chi_sim"),
            (&["iso:zh-Hant", "zh-TW", "ch_tra"], "chi_tra"),
            (&["iso:sr-Latn", "srp_latn"], "srp_latn"),
            (&["iso:yo"], "yor"),
            (&["deu_latf"], "deu_latf"),
        ];
        for (spellings, code) in cases {
            for asked in spellings {
                assert_eq!(tesseract_code(asked), code, "{asked}");
            }
        }
    }
}
