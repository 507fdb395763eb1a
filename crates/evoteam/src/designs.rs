//! Finds the design that a user names: a baseline, a file or a run folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use evoteam_core::error::{quoted, unknown};
use evoteam_core::policy::Policy;
use evoteam_core::{Design, Error, Result, Source, Spec};

/// The name of a file without its extension, or of a folder.
pub(crate) fn stem(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// Where a design comes from.
pub(crate) enum DesignSource {
    Baseline(Design),
    /// One file, or a team's file and then its strategy's.
    Files(Vec<PathBuf>),
}

/// What a name stands for. `path` is where it leads if it is a path.
pub(crate) fn locate(name: &str, path: &Path, spec: &Spec) -> Result<DesignSource> {
    let baseline = spec.baselines.iter().find(|baseline| baseline.name.eq_ignore_ascii_case(name));
    match baseline {
        Some(_) if path.is_file() || winner_in(path).is_some() => {
            let fault = format!("{} is a baseline, and also a file or a run here", quoted(name));
            Err(Error::Input(format!("{fault}; write `./{name}` for that, or rename it")))
        }
        Some(baseline) => Ok(DesignSource::Baseline(baseline.design.clone())),
        None if path.is_dir() => {
            let lacking = || Error::Input(format!("{} holds no best.team and no best.strategy", path.display()));
            Ok(DesignSource::Files(with_sibling(&winner_in(path).ok_or_else(lacking)?, spec)))
        }
        None if path.exists() || path.extension().is_some() => Ok(DesignSource::Files(with_sibling(path, spec))),
        None => {
            let known = spec.baselines.iter().map(|baseline| &baseline.name);
            Err(Error::Input(format!("there is no such file, and it is an {}", unknown("baseline", name, known))))
        }
    }
}

fn winner_in(folder: &Path) -> Option<PathBuf> {
    let files = ["team", "strategy", "policy"].map(|extension| folder.join("best").with_extension(extension));
    files.into_iter().find(|file| file.exists())
}

/// Where a design has two parts, each may lie in a file of its own: `NAME.team` and `NAME.strategy`.
fn with_sibling(path: &Path, spec: &Spec) -> Vec<PathBuf> {
    let parts = vec![path.with_extension("team"), path.with_extension("strategy")];
    let is_joint = spec.has_programs() && spec.has_facts();
    let is_split = is_joint && parts.iter().any(|part| part == path) && parts.iter().all(|part| part.exists());
    if is_split { parts } else { vec![path.to_owned()] }
}

/// The texts of a team and of a strategy, from the [files](DesignSource::Files) of one design.
pub(crate) fn parts(sources: &[Source], spec: &Spec) -> [Option<Source>; 2] {
    match (Design::split(&sources[0], spec), sources.get(1)) {
        ([team, None], Some(strategy)) => [team, Some(strategy.clone())],
        (parts, _) => parts,
    }
}

pub(crate) fn open(name: &str, spec: &Spec) -> Result<Design> {
    match locate(name, Path::new(name), spec)? {
        DesignSource::Baseline(design) => Ok(design),
        DesignSource::Files(paths) if paths[0] == paths[0].with_extension("policy") => read_policy(&paths[0], spec),
        DesignSource::Files(paths) => {
            parse(&paths.iter().map(|path| Source::read(path)).collect::<Result<Vec<_>>>()?, spec)
        }
    }
}

pub(crate) fn read_policy(path: &Path, spec: &Spec) -> Result<Design> {
    let name = path.display().to_string();
    if !spec.has_programs() {
        return Err(Error::Input(format!("{name} holds Q-values, and this world needs a strategy")));
    }
    let bytes = std::fs::read(path).map_err(|cause| Error::Input(format!("cannot read {name}: {cause}")))?;
    Ok(Arc::new(Policy::from_bytes(&name, &bytes, &spec.vocabulary)?).into())
}

/// Reads a whole design. A team that listens to facts is refused without a strategy, since it would hear nothing.
pub(crate) fn parse(sources: &[Source], spec: &Spec) -> Result<Design> {
    let parts = parts(sources, spec);
    let design = Design::parse_parts(&parts, spec)?;
    let vocabulary = &spec.vocabulary;
    if parts[1].is_none()
        && spec.has_facts()
        && spec.facts.defaults.is_empty()
        && let Some(&node) = design.team().trees().flat_map(|it| it.iter()).find(|&&it| vocabulary.of(it).hears_facts())
    {
        let fault = format!("this team reads `{}`, but has no strategy to deliver it", vocabulary.of(node).name);
        let way_out = "put its .strategy file beside it, or end it with a line `strategy:` and the rows, if any";
        return Err(sources[0].error(sources[0].end(), format!("{fault}; {way_out}")));
    }
    Ok(design)
}
