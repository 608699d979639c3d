//! What several tests do.

use std::path::Path;

/// Passes a folder's `sweep.json` through `edit`, as one of format 1, which has no checksum to notice that.
pub(crate) fn edit_manifest(folder: &Path, edit: impl Fn(&str) -> String) {
    let path = folder.join("sweep.json");
    let mut manifest: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    manifest["format"] = 1.into();
    manifest.as_object_mut().unwrap().remove("crc32");
    std::fs::write(path, edit(&manifest.to_string())).unwrap();
}
