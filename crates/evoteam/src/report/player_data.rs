//! The episodes that the page's player shows, as compact JSON.

use std::collections::BTreeSet;

use evoteam_core::trace::{Frame, Shape};
use evoteam_core::{Design, Result};
use evoteam_search::ranked;
use serde_json::{Value, json};

use crate::replay::{PALETTE, bounds};
use crate::text::number;
use crate::{Control, Evaluation, Experiment};

/// The bytes for all episodes together.
const ROOM: usize = 1_200_000;

/// The middling episode, the best, the worst, and one that failed if none of those did. Each has its title.
fn choose(experiment: &Experiment, design: &Design, tried: &Evaluation) -> Vec<(usize, String)> {
    let goal = &experiment.goals()[0];
    let solved = experiment.spec().success();
    let values: Vec<f64> = goal.values(design, &tried.metrics).collect();
    let order = ranked(&goal.costs(design, &tried.metrics));
    let outcomes: Vec<Option<bool>> = tried.metrics.rows().map(|row| solved.map(|solved| row[solved] == 1.0)).collect();
    let mut chosen = vec![
        (order[order.len() / 2], "A typical episode"),
        (order[0], "The best"),
        (order[order.len() - 1], "The worst"),
    ];
    for (outcome, title) in [(Some(false), "A failure"), (Some(true), "A success")] {
        if !chosen.iter().any(|&(episode, _)| outcomes[episode] == outcome) {
            chosen.extend(outcomes.iter().position(|&it| it == outcome).map(|episode| (episode, title)));
        }
    }
    let mut seen = BTreeSet::new();
    let titled = chosen.into_iter().filter(|&(episode, _)| seen.insert(episode)).map(|(episode, title)| {
        let outcome = outcomes[episode].map(|solved| if solved { "solved" } else { "unsolved" }.to_owned());
        let score = (solved.is_none() || experiment.spec().metric(goal.text()) != solved)
            .then(|| format!("{} {}", goal.text(), number(values[episode])));
        (episode, format!("{title}: {}", outcome.into_iter().chain(score).collect::<Vec<_>>().join(", ")))
    });
    titled.collect()
}

fn shape(shape: &Shape) -> Value {
    let short = |value: f32| {
        if value.fract() == 0.0 { json!(value as i64) } else { json!((f64::from(value) * 1e3).round() / 1e3) }
    };
    let agent = shape.agent.map_or(-1, i64::from);
    json!([
        shape.look as u8,
        short(shape.x),
        short(shape.y),
        short(shape.width),
        short(shape.height),
        agent,
        shape.label
    ])
}

fn frame(frame: &Frame) -> Value {
    let messages: BTreeSet<_> =
        frame.messages.iter().map(|it| (it.from, it.to, it.topic, u8::from(it.arrives.is_none()))).collect();
    let turns: BTreeSet<_> = frame.turns.iter().map(|turn| (turn.agent, turn.output, &turn.branches)).collect();
    json!([frame.step, frame.shapes.iter().map(shape).collect::<Value>(), messages, turns])
}

/// The text of the player's data, safe inside a `<script>`. An episode that is too long for its share is cut short.
pub fn record(
    experiment: &Experiment,
    design: &Design,
    tried: &Evaluation,
    control: &Control,
) -> Result<Option<String>> {
    let chosen = choose(experiment, design, tried);
    let mut episodes = Vec::new();
    for (episode, title) in &chosen {
        let episode = tried.episodes[*episode];
        let mut room = ROOM / chosen.len();
        let trace = experiment.world().trace(design, episode, control.interrupt())?;
        let mut fits = |value: &Value| room.checked_sub(value.to_string().len()).map(|left| room = left).is_some();
        let scenery: Value = trace.scenery.iter().map(shape).collect();
        let has_room = fits(&scenery);
        let frames: Vec<Value> = trace.frames.iter().map(frame).take_while(fits).collect();
        if let Some(bounds) = bounds(&trace).filter(|_| has_room && !frames.is_empty()) {
            let origin = format!("{}, seed {}", experiment.spec().maps[episode.map as usize], episode.seed);
            let cut = (frames.len() < trace.frames.len()).then(|| "The page holds only its start.".to_owned());
            let notes: Vec<String> = [format!("{origin}.")].into_iter().chain(trace.remarks).chain(cut).collect();
            episodes.push(
                json!({ "title": title, "notes": notes, "bounds": bounds, "scenery": scenery, "frames": frames }),
            );
        }
    }
    let shared = design.team().programs.len() <= 1;
    let data =
        json!({ "palette": PALETTE, "topics": experiment.spec().topics, "shared": shared, "episodes": episodes });
    Ok((!episodes.is_empty()).then(|| for_script(&data)))
}

/// JSON that cannot end the `<script>` that it stands in.
pub fn for_script(data: &Value) -> String {
    data.to_string().replace('<', "\\u003c")
}
