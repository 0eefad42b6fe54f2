//! Draws the page and charts of a folder of ratings, grades or a review again: in place, or as a report elsewhere.

use std::path::{Path, PathBuf};

use super::{ReportRequest, report_folder};
use crate::arena::folder::{Folder, FolderKind, files};
use crate::commands::rate::{self, RatingResults};
use crate::commands::review::StoredReview;
use crate::commands::{Monitor, grade};
use crate::error::{Error, Result};

pub(super) struct Redraw<'a> {
    pub path: &'a Path,
    pub request: &'a ReportRequest,
    pub monitor: Monitor<'a>,
}

impl Redraw<'_> {
    fn elsewhere(&self) -> Option<&Path> {
        self.request.out.as_deref().filter(|out| !files::is_same(out, self.path))
    }

    /// Its input is read first, so that a damaged one replaces nothing.
    fn folder(&self) -> Result<Folder> {
        let Some(out) = self.elsewhere() else { return Folder::wait_for(self.path) };
        let folder = report_folder(out, &[], self.request.force)?;
        if self.path.join(files::INCOMPLETE).exists() {
            folder.mark_partial()?;
        }
        Ok(folder)
    }

    pub fn ratings(&self) -> Result<RatingResults> {
        let ratings = rate::open_ratings(self.path)?;
        let folder = self.folder()?;
        // Another job may have added a rating while this one waited for the lock.
        let ratings = if self.elsewhere().is_some() { ratings } else { rate::open_ratings(self.path)? };
        rate::redraw(ratings, &folder, self.request.drawing, self.monitor)
    }

    /// Gives the page's path, as [`review`](Self::review) does.
    pub fn grades(&self) -> Result<PathBuf> {
        let marksheets = grade::read_marksheets(self.path)?;
        if let Some(out) = self.elsewhere().filter(|out| out.join(files::GRADES).exists()) {
            return Err(Error::input(format!(
                "{} holds grades of its own: choose another ⟨out⟩",
                out.display()
            )));
        }
        let folder = self.folder()?;
        // With a page and no mark, an older release's folder would pass for a report.
        if self.elsewhere().is_none() {
            folder.mark(FolderKind::Grades)?;
        }
        grade::draw(&marksheets, &folder, files::PAGE, self.request.drawing)
    }

    /// Any grades that share the folder, if it is drawn in place.
    pub fn grades_beside(&self) -> Result<()> {
        if self.elsewhere().is_none() && self.path.join(files::GRADES).exists() {
            let marksheets = grade::read_marksheets(self.path)?;
            grade::draw(&marksheets, &self.folder()?, files::GRADES_PAGE, self.request.drawing)?;
        }
        Ok(())
    }

    pub fn review(&self) -> Result<PathBuf> {
        let review = StoredReview::read(self.path)?;
        let folder = self.folder()?;
        review.draw(&folder, self.request.drawing)?;
        if !review.has_page() {
            self.monitor.warning(
                "this review has no review.json, so only its charts are drawn: for a new page, review the games again",
            );
        }
        Ok(folder.path().join(files::PAGE))
    }
}
