//! The file from which a run goes on.

use evoteam_core::binary::{self, Format};
use evoteam_core::program::SymbolTable;
use evoteam_core::{Error, Result};
use evoteam_search::{Generation, State};
use serde::{Deserialize, Serialize};

use super::{Effort, Entry, Folder, Progress, StoredSettings};
use crate::Experiment;
use crate::limits::Limits;

pub(crate) const FILE: &str = "checkpoint.bin";
const FORMAT: Format = Format { kind: "checkpoint", version: 2 };

/// The body of a checkpoint. Its fields are stored by name, so one that is added needs `#[serde(default)]`.
#[derive(Serialize, Deserialize)]
struct Checkpoint {
    settings: StoredSettings,
    progress: Progress,
    /// What the symbols in the search's trees mean.
    symbols: SymbolTable,
    #[serde(with = "serde_bytes")]
    search: Vec<u8>,
}

pub fn save(folder: &Folder, experiment: &Experiment, progress: &Progress, search: &dyn State) -> Result<()> {
    let checkpoint = Checkpoint {
        settings: StoredSettings::of(experiment),
        progress: progress.clone(),
        symbols: SymbolTable::new(experiment.spec().vocabulary.primitives().iter()),
        search: search.save()?,
    };
    folder.write(FILE, FORMAT.wrap(&binary::encode_named(&checkpoint)?))
}

/// Puts the search in the state that was saved, if any was.
pub fn load(folder: &Folder, experiment: &Experiment, search: &mut dyn State) -> Result<Option<Progress>> {
    let Some(bytes) = folder.read(FILE)? else { return Ok(None) };
    let refuse = |cause: Error| {
        let path = folder.path().display();
        let way_out =
            format!("Nothing was changed. `evoteam evolve {path}` starts over, and comes to the same result.");
        Error::Input(format!("cannot resume from {}: {cause}. {way_out}", folder.path().join(FILE).display()))
    };
    let (version, body) = FORMAT.open(&bytes).map_err(refuse)?;
    let checkpoint = if version == 1 { read_version_1(body, experiment) } else { binary::decode_named(body) };
    let Checkpoint { settings, progress, symbols, search: state } = checkpoint.map_err(refuse)?;

    // A script may have moved. The folder's fingerprint tells whether it is still the same simulator.
    let may_change = |key: &str| Limits::is_adjustable(key) || key == "world.script";
    if let Some(changed) = settings.differences(experiment).find(|changed| !may_change(&changed.key)) {
        let free = "only the limits of the search, [validation] and [test] can change";
        return Err(match changed.file {
            Some(file) => {
                Error::Input(format!("{} has changed since the run began; {free}", folder.path().join(file).display()))
            }
            None => experiment.error(&changed.key, format!("the run began with {}, and {free}", changed.before)),
        });
    }
    let state = if version == 1 { (experiment.method.upgrade)(&state).map_err(refuse)? } else { state };
    let translate = symbols.translator(&experiment.spec().vocabulary);
    search.load(&state, &translate).map_err(refuse)?;
    Ok(Some(progress))
}

/// Reads the layout of version 1, whose fields have an order and no names. The search's state is left in that version.
fn read_version_1(body: &[u8], experiment: &Experiment) -> Result<Checkpoint> {
    /// The best, mean and worst cost, the best's size, and the episodes so far.
    type OldEntry = (f64, f64, f64, usize, u64);
    /// The history, the record, the episodes, the turns and the seconds.
    type OldProgress = (Vec<OldEntry>, usize, u64, u64, f64);
    let (settings, progress, search): (Vec<(String, String)>, OldProgress, Vec<u8>) = binary::decode(body)?;
    let (history, record, episodes, turns, seconds) = progress;
    let entry = |(best, mean, worst, size, episodes): OldEntry| Entry {
        costs: Generation { best: best.into(), mean, worst, size },
        episodes,
    };
    let primitives = experiment.spec().vocabulary.primitives().iter();
    Ok(Checkpoint {
        settings: settings.into_iter().collect(),
        progress: Progress {
            has_begun: !history.is_empty(),
            history: history.into_iter().map(entry).collect(),
            record,
            effort: Effort { episodes, turns, ..Effort::default() },
            seconds,
        },
        symbols: SymbolTable::new(primitives.filter(|primitive| primitive.since == 1)),
        search,
    })
}
