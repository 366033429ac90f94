//! The project's own shape: no files import each other in a circle, and the manual's links lead somewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type ModulePath = Vec<String>;

/// For each module with a file of its own, the full paths that its `use` lines name.
fn collect(folder: &Path, parent: &[String], imports: &mut BTreeMap<ModulePath, Vec<ModulePath>>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        let module = [parent, &[name.clone()][..usize::from(name != "mod" && name != "lib")]].concat();
        if path.is_dir() {
            collect(&path, &module, imports);
        } else if path.extension() == Some("rs".as_ref()) {
            let text = format!("\n{}", fs::read_to_string(&path).unwrap());
            let lines = ["\nuse ", "\npub use ", "\npub(crate) use "]
                .into_iter()
                .flat_map(|start| text.split(start).skip(1));
            let paths = lines.flat_map(|line| expand(&module, line.split(';').next().unwrap()));
            imports.insert(module.clone(), paths.collect());
        }
    }
}

fn expand(module: &[String], line: &str) -> Vec<ModulePath> {
    let (stem, names) = line.split_once("::{").or(line.rsplit_once("::")).unwrap_or_default();
    let mut parts = stem.split("::").map(String::from);
    let start = match parts.next().as_deref() {
        Some("crate") => &[],
        Some("self") => module,
        Some("super") => &module[..module.len() - 1],
        _ => return Vec::new(),
    };
    let stem: ModulePath = start.iter().cloned().chain(parts).collect();
    let names = names.split([',', '}']).map(str::trim).filter(|name| !name.is_empty());
    names.map(|name| [&stem[..], &[name.into()]].concat()).collect()
}

/// The module that defines what a path names, through any re-exports.
fn defining_module(path: &[String], imports: &BTreeMap<ModulePath, Vec<ModulePath>>) -> ModulePath {
    if imports.contains_key(path) {
        return path.into();
    }
    let (name, module) = path.split_last().unwrap();
    let passed_on = imports[module].iter().find(|import| import.last() == Some(name));
    passed_on.map_or_else(|| module.into(), |import| defining_module(import, imports))
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut imports = BTreeMap::new();
    collect(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut imports);
    let needs = |paths: &Vec<ModulePath>| {
        paths.iter().map(|path| defining_module(path, &imports).join("/")).collect()
    };
    let mut graph: BTreeMap<String, BTreeSet<String>> =
        imports.iter().map(|(module, paths)| (module.join("/"), needs(paths))).collect();
    assert!(graph["terrain/land"].contains("terrain/source"));

    // Whatever imports nothing that is left, or is imported by nothing that is left, is in no circle.
    while let Some(free) = graph.keys().find(|&file| {
        graph[file].iter().all(|needed| !graph.contains_key(needed))
            || graph.values().all(|needs| !needs.contains(file))
    }) {
        let free = free.clone();
        graph.remove(&free);
        graph.values_mut().for_each(|needs| _ = needs.remove(&free));
    }
    assert!(graph.is_empty(), "{graph:?}");
}

#[test]
fn every_link_in_the_manual_has_its_file_and_heading() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file());
    for page in pages.chain(["README.md", "CHANGELOG.md"].map(|name| root.join(name))) {
        let text = fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            let has_heading = || {
                fs::read_to_string(&target).unwrap().lines().filter(|line| line.starts_with('#')).any(
                    |line| {
                        line.replace(['#', '`', ',', '\''], "").trim().to_lowercase().replace(' ', "-")
                            == anchor
                    },
                )
            };
            assert!(target.exists() && (anchor.is_empty() || has_heading()), "{}: {link}", page.display());
        }
    }
}

/// The names by which code would use each thing that docs/architecture.md says a folder has not.
fn signs_of(thing: &str) -> &'static [&'static str] {
    match thing {
        "GL" => &["glow", "crate::gl", "crate::render", "crate::modes"],
        "files" => &["std::fs", "std::path", "crate::formats", "crate::geo"],
        "map files" => &["crate::formats"],
        "windows" => &["winit", "glutin", "crate::app"],
        "land" => &["Land", "Terrain", "Source", "crate::lod", "crate::mesh", "crate::bake", "crate::render"],
        "threads" => &["std::thread", "crate::pool", "crate::queue", "crate::jobs"],
        _ => panic!("nothing checks that a folder has no {thing}"),
    }
}

/// Each line of code under a path, without its comment.
fn code_lines(path: &Path) -> Vec<String> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| code_lines(&entry.unwrap().path())).collect();
    }
    let text = if path.extension() == Some("rs".as_ref()) {
        fs::read_to_string(path).unwrap()
    } else {
        String::new()
    };
    text.lines().map(|line| format!("{}: {}", path.display(), line.split("//").next().unwrap())).collect()
}

fn names(line: &str, name: &str) -> bool {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    line.match_indices(name).any(|(start, _)| {
        !line[..start].ends_with(is_in_word) && !line[start + name.len()..].starts_with(is_in_word)
    })
}

#[test]
fn no_folder_has_what_the_manual_says_that_it_has_not() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let mut listed = BTreeSet::new();
    let mut faults = Vec::new();
    for row in manual.lines().filter(|line| line.starts_with("| `src/")) {
        let [folder, _, lacks] = Vec::from_iter(row.trim_matches('|').split('|').map(str::trim))[..] else {
            continue;
        };
        let path = root.join(folder.trim_matches('`'));
        for &sign in lacks.split(", ").filter(|thing| !thing.is_empty()).flat_map(signs_of) {
            faults.extend(
                code_lines(&path).into_iter().filter(|line| names(line.split_once(": ").unwrap().1, sign)),
            );
        }
        listed.insert(path);
    }
    assert!(faults.is_empty(), "{faults:#?}");
    for folder in fs::read_dir(root.join("src")).unwrap().map(|entry| entry.unwrap().path()) {
        assert!(!folder.is_dir() || listed.contains(&folder), "{} is not in the manual", folder.display());
    }
}
