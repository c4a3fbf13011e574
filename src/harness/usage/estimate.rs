//! Estimates how much an event adds to its context, for a harness that gives no count.

use serde_json::Value as Json;

/// The length of a text that costs as many tokens as a large image does.
const IMAGE_BYTES: usize = 6400;
/// How the Base64 of a PNG, JPEG, GIF, WebP or PDF file starts.
const SIGNATURES: [&str; 5] = ["iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR", "JVBERi"];
/// The words that mark what follows as a file's bytes, in a key or in a `data:` address.
const MARKS: [&str; 4] = ["base64", "data", "blob", "image"];

/// How many bytes of a tool's answer are images that the model does not read as text, less what those images cost.
pub fn image_excess(response: &Json, key: &str) -> usize {
    match response {
        Json::String(text) if text.len() > IMAGE_BYTES => {
            let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
            // The mark is in the key, or in the last word before the run.
            let with_marks =
                runs.filter(|run| !run.is_empty()).scan(key, |before, run| Some((std::mem::replace(before, run), run)));
            let is_image = |(before, run): &(&str, &str)| {
                run.len() > IMAGE_BYTES
                    && (SIGNATURES.iter().any(|start| run.starts_with(start))
                        || MARKS.iter().any(|mark| before.ends_with(mark)))
            };
            with_marks.filter(is_image).map(|(_, run)| run.len() - IMAGE_BYTES).sum()
        }
        Json::Array(items) => items.iter().map(|item| image_excess(item, key)).sum(),
        Json::Object(map) => map.iter().map(|(key, value)| image_excess(value, key)).sum(),
        _ => 0,
    }
}
