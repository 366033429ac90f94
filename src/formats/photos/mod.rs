//! Pictures of any size, each put where it belongs on a map, and read as they come into view.

mod collar;
mod levels;
mod photo;
mod placing;
mod store;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, UVec2};

use self::photo::Photo;
use self::placing::Placing;
use self::store::TileStore;
use super::land::OpenedLand;
use super::map::{Guess, Progress, ReadError, Result, rounded};
use super::read::PhotoFile;
use crate::bake::Imagery;
use crate::mipmaps::Rgba;
use crate::pyramid::{Request, SourceError};
use crate::terrain::Grid;

/// Pictures for [`Paints::imagery`](crate::Paints::imagery).
pub struct Photos {
    /// What had to be assumed, in placing and colouring them.
    pub guesses: Vec<Guess>,
    /// The uppermost first.
    photos: Vec<Photo>,
    store: Arc<TileStore>,
}

impl Photos {
    /// Each is a GeoTIFF, or a picture with a world file, or with none to cover the whole map. A later one lies over an
    /// earlier one. Those without tiles and overviews are read once now, into a nameless file in `scratch`.
    ///
    /// # Errors
    /// [`ReadError::InFile`], if one cannot be read, or if none shows any of the map. One of several that misses it is
    /// left out, with a guess that says so.
    pub fn open(paths: &[PathBuf], map: &OpenedLand, scratch: &Path, progress: &Progress) -> Result<Self> {
        let mut guesses = Vec::new();
        let mut note =
            |path: &Path, text: &str| guesses.push(Guess::new(format!("{}: {text}", path.display()), ""));
        let mut on_map = Vec::new();
        let mut first_miss = None;
        for path in paths {
            let file = PhotoFile::open(path).map_err(|error| error.in_file(path))?;
            match Placing::new(&file, map) {
                Ok((placing, guess)) => {
                    file.guesses.iter().chain(&guess).for_each(|guess| note(path, &guess.assumed));
                    on_map.push((path, file, placing));
                }
                Err(miss) => {
                    note(path, &format!("left out, since {miss}"));
                    first_miss.get_or_insert(miss.in_file(path));
                }
            }
        }
        if let Some(miss) = first_miss
            && on_map.is_empty()
        {
            return Err(miss);
        }

        let all_tones = Vec::from_iter(on_map.iter().filter_map(|(_, file, _)| file.tones()));
        let store = Arc::new(TileStore::new(scratch));
        let count = on_map.len() as f64;
        let mut photos = Vec::new();
        for (number, (path, mut file, placing)) in on_map.into_iter().enumerate() {
            if let Some(own) = file.tones() {
                let tones = all_tones.iter().fold(own, |tones, &other| tones.shared_with(other));
                let [black, white] = [tones.black, tones.white].map(|value| rounded(value.into()));
                note(path, &format!("its values from {black} to {white} are shown from black to white"));
                file.set_tones(tones);
            }
            let whole = progress.clone();
            let progress = Progress::new(move |share| whole.report((number as f64 + share) / count));
            let photo = Photo::new(path, number, file, placing, store.clone(), &progress);
            let photo = photo.map_err(|error| error.in_file(path))?;
            if photo.has_guessed_collar() {
                note(path, "the black round it is taken for a collar, and left out");
            }
            photos.push(photo);
        }
        photos.reverse();
        Ok(Self { guesses, photos, store })
    }

    /// The first error in reading a part that came into view, even if that has been read since. A renderer reports such
    /// a part as a [failed tile](crate::Renderer::failure) for as long as it cannot be read.
    pub fn failure(&self) -> Option<&ReadError> {
        self.store.first_error.get()
    }

    /// The photos that cover any of a rectangle of the world.
    fn over(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = &Photo> {
        self.photos.iter().filter(move |photo| {
            photo.placing.covered[0].cmple(high).all() && low.cmple(photo.placing.covered[1]).all()
        })
    }
}

impl Imagery for Photos {
    fn density(&self, north_west: DVec2, south_east: DVec2) -> f64 {
        self.over(north_west, south_east).map(|photo| photo.placing.density).fold(0.0, f64::max)
    }

    fn paint(&self, first: DVec2, step: DVec2, texels: &mut Grid<Rgba>) {
        // `failure` has any error.
        let _ = self.try_paint(first, step, texels, &Request::default());
    }

    fn try_paint(
        &self,
        first: DVec2,
        step: DVec2,
        texels: &mut Grid<Rgba>,
        request: &Request,
    ) -> Result<(), SourceError> {
        let last = first + (texels.size() - 1).as_dvec2() * step;
        let mut outcome = Ok(());
        for photo in self.over(first, last) {
            let painted = photo.paint_under(texels, first, step, request);
            outcome = outcome.and(painted.map_err(|error| error.in_file(&photo.path).into()));
        }
        outcome
    }

    fn may_wait(&self) -> bool {
        false
    }

    fn plain_size(&self) -> Option<UVec2> {
        let [only] = &self.photos[..] else { return None };
        only.placing.plain_size
    }
}
