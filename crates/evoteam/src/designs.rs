//! Finds the design that a user names: a baseline, a file or a run folder.

use std::path::Path;

use evoteam_core::error::unknown;
use evoteam_core::policy::Policy;
use evoteam_core::program::Team;
use evoteam_core::settings::Document;
use evoteam_core::strategy::Strategy;
use evoteam_core::{Design, Error, Result, Source, Spec};

/// The name of a file without its extension, or of a folder.
pub(crate) fn stem(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn baseline(name: &str, spec: &Spec) -> Option<Design> {
    let found = spec.baselines.iter().find(|baseline| baseline.name.eq_ignore_ascii_case(name));
    found.map(|baseline| baseline.design.clone())
}

pub(crate) fn open(name: &str, spec: &Spec) -> Result<Design> {
    let path = Path::new(name);
    if let Some(design) = baseline(name, spec) {
        Ok(design)
    } else if path.is_dir() {
        best_of(path, spec)
    } else if path.exists() || path.extension().is_some() {
        read(path, spec)
    } else {
        let known = spec.baselines.iter().map(|baseline| &baseline.name);
        Err(Error::Input(format!("there is no such file, and it is an {}", unknown("baseline", name, known))))
    }
}

/// The winner of the run in a folder.
pub(crate) fn best_of(path: &Path, spec: &Spec) -> Result<Design> {
    let files = ["team", "strategy", "policy"].map(|extension| path.join("best").with_extension(extension));
    let file = files.iter().find(|file| file.exists());
    read(file.ok_or_else(|| Error::Input(format!("{} holds no best.team and no best.strategy", path.display())))?, spec)
}

/// Where a design has two parts, each may lie in a file of its own: `NAME.team` and `NAME.strategy`.
fn read(path: &Path, spec: &Spec) -> Result<Design> {
    let (team, strategy) = (path.with_extension("team"), path.with_extension("strategy"));
    let is_split = (path == team || path == strategy) && team.exists() && strategy.exists();
    match (&spec.vocabulary, &spec.facts) {
        (Some(vocabulary), _) if path == path.with_extension("policy") => {
            let name = path.display().to_string();
            let bytes = std::fs::read(path).map_err(|cause| Error::Input(format!("cannot read {name}: {cause}")))?;
            Ok(Design { policy: Some(Policy::from_bytes(&name, &bytes, vocabulary)?.into()), ..Design::default() })
        }
        (Some(vocabulary), Some(facts)) if is_split => Ok(Design {
            strategy: Some(Strategy::parse(&Source::read(&strategy)?, facts)?),
            ..Team::parse(&Source::read(&team)?, vocabulary, spec.agents)?.into()
        }),
        _ => Design::parse(&Source::read(path)?, spec),
    }
}

/// Reads `search.team` and `search.strategy`: the parts that a search starts from.
pub(crate) fn read_start(document: &mut Document, spec: &Spec) -> Result<Design> {
    let mut part = |name: &str, note| -> Result<(Design, Option<Source>)> {
        let (key, path) = (format!("search.{name}"), document.take("search", name, note, String::new(), |_| None)?);
        if let Some(design) = baseline(&path, spec).or_else(|| path.is_empty().then(Design::default)) {
            return Ok((design, None));
        }
        let (source, _) = document.open(&key, &path)?;
        document.attach(&key, &source);
        Ok((Design::default(), Some(source)))
    };
    let mut start = Design::default();
    if let Some(vocabulary) = &spec.vocabulary {
        let (design, file) = part("team", &[" A team file or a baseline to start from."])?;
        start.team = file.map(|file| Team::parse(&file, vocabulary, spec.agents)).transpose()?.or(design.team);
    }
    if let Some(facts) = &spec.facts {
        let (design, file) = part("strategy", &[" A strategy file or a baseline to start from."])?;
        start.strategy = file.map(|file| Strategy::parse(&file, facts)).transpose()?.or(design.strategy);
    }
    Ok(start)
}
