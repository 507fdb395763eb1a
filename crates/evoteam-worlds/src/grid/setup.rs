//! What every grid world reads from an experiment, and what follows from it.

use evoteam_core::comm::Channel;
use evoteam_core::program::{Team, Vocabulary};
use evoteam_core::settings::Document;
use evoteam_core::trace::{Look, Shape};
use evoteam_core::{Baseline, Episode, Metric, Result, RunOptions, Source, Spec};

use super::settings::MAX_STEPS;
use super::{Floor, GridMaps, GridSettings, MapFormat};

/// The step limit of Iba's chapter, and the most cells of a map that gets that limit whatever its walls.
const CHAPTER: (usize, usize) = (51, 11 * 11);

/// The maps, the shared settings and the channel of a grid world.
pub struct Grid {
    /// The maps.
    pub maps: GridMaps,
    /// The settings.
    pub settings: GridSettings,
    /// The channel.
    pub channel: Channel,
    /// The agents and the step limit of each map.
    shapes: Vec<(usize, usize)>,
}

/// Episodes of one [shape](Grid::shape) that are to share an arena. The arena may borrow the world, but not them.
pub struct GridBatch<'world, 'episodes, L> {
    /// The instruction set.
    pub lanes: L,
    /// The world's grid.
    pub grid: &'world Grid,
    /// What the world declares.
    pub spec: &'world Spec,
    /// An episode for each lane in use.
    pub episodes: &'episodes [Episode],
    /// How the episodes are run.
    pub options: RunOptions,
}

impl Grid {
    /// Reads the `[world]` and `[channel]` tables. `agents` is 0 to leave their number to the maps.
    pub fn read(document: &mut Document, format: &MapFormat, agents: usize) -> Result<Self> {
        let maps = GridMaps::read(document, format, agents)?;
        let settings: GridSettings = document.read("world")?;
        let limit = |floor| if settings.steps == 0 { suitable_steps(floor) } else { settings.steps };
        let shapes = maps.iter().map(|map| (map.starts.len(), limit(&map.floor))).collect();
        Ok(Self { maps, settings, channel: Channel::read(document)?, shapes })
    }

    /// The most steps in an episode.
    pub fn steps(&self, episode: &Episode) -> usize {
        self.shapes[episode.map as usize].1
    }

    /// The step limit of each map.
    pub fn step_limits(&self) -> impl Iterator<Item = usize> {
        self.shapes.iter().map(|shape| shape.1)
    }

    /// A key that episodes share if they have equal numbers of agents and step limits, and so fit in one batch.
    pub fn shape(&self, episode: &Episode) -> usize {
        let (agents, steps) = self.shapes[episode.map as usize];
        agents * (MAX_STEPS + 1) + steps
    }

    /// The most agents on a map.
    pub fn most_agents(&self) -> usize {
        self.shapes.iter().map(|shape| shape.0).max().unwrap_or(0)
    }

    /// The spec of the world. Each baseline is a name and a team, which is left out if the vocabulary lacks its words.
    pub fn spec(
        &self,
        mut vocabulary: Vocabulary,
        topics: &[&str],
        metrics: Vec<Metric>,
        baselines: &[(&str, &str)],
    ) -> Spec {
        if !self.channel.is_perfect() {
            vocabulary.keep_every_post();
        }
        let agents = self.most_agents();
        let baseline = |&(name, text): &(&str, &str)| {
            let team = Team::parse(&Source::new(name, text), &vocabulary, agents).ok()?;
            Some(Baseline { name: name.to_owned(), design: team.into(), shown: true })
        };
        Spec {
            agents,
            baselines: baselines.iter().filter_map(baseline).collect(),
            vocabulary,
            topics: topics.iter().map(|&topic| topic.to_owned()).collect(),
            metrics,
            steering_radius: Some(self.settings.radius as f32),
            ..self.maps.spec()
        }
    }
}

impl Floor {
    /// The floor's extent, and its walls as few rectangles.
    pub fn scenery(&self) -> Vec<Shape> {
        let rectangle = |look, (x, y): (i16, i16), (width, height): (i16, i16)| {
            let centre = |from: i16, length: i16| f32::from(from) + f32::from(length - 1) / 2.0;
            Shape::new(look, centre(x, width), centre(y, height)).sized(width.into(), height.into())
        };
        let walls = self.walls().into_iter().map(|(corner, size)| rectangle(Look::Wall, (corner.x, corner.y), size));
        [rectangle(Look::Area, (0, 0), self.size())].into_iter().chain(walls).collect()
    }
}

/// Doubles the chapter's limit until it is two and a half times the longest way across the map. With so few limits,
/// maps of about one size share a batch.
fn suitable_steps(floor: &Floor) -> usize {
    let wanted = if floor.area() <= CHAPTER.1 { 0 } else { floor.span() * 5 / 2 };
    (CHAPTER.0 * wanted.div_ceil(CHAPTER.0).next_power_of_two()).min(MAX_STEPS)
}
