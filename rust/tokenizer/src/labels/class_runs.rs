//! A sequence of values in which consecutive values of one class form a run.
//!
//! A class without values takes no memory, which matters with many classes and many shards.

use topicterms_core::{Error, Executor};

pub struct ClassRuns<T> {
    pub values: Vec<T>,
    /// Each run's class, and the offset in `values` at which it starts.
    classes_and_starts: Vec<(u32, u32)>,
}

impl<T> Default for ClassRuns<T> {
    fn default() -> Self {
        Self { values: Vec::new(), classes_and_starts: Vec::new() }
    }
}

impl<T> ClassRuns<T> {
    /// Starts a run unless the last one has `class`, and returns the offset of the last run.
    #[inline(always)]
    pub fn open_run(&mut self, class: u32) -> u32 {
        match self.classes_and_starts.last() {
            Some(&(last_class, start)) if last_class == class => start,
            _ => {
                self.classes_and_starts.push((class, self.values.len() as u32));
                self.values.len() as u32
            }
        }
    }

    fn get_run(&self, run_index: usize) -> (u32, &[T]) {
        let (class, start) = self.classes_and_starts[run_index];
        let next_run = self.classes_and_starts.get(run_index + 1);
        let end = next_run.map_or(self.values.len(), |&(_, start)| start as usize);
        (class, &self.values[start as usize..end])
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &[T])> {
        self.iter_from_run(0)
    }

    fn iter_from_run(&self, run_index: usize) -> impl Iterator<Item = (u32, &[T])> {
        (run_index..self.classes_and_starts.len()).map(|index| self.get_run(index))
    }

    /// Returns whether the classes ascend, so that each has one run.
    pub fn is_sorted(&self) -> bool {
        self.classes_and_starts.is_sorted_by(|a, b| a.0 < b.0)
    }

    /// Iterates over the runs of `first_class` and later classes. The runs must be sorted.
    fn iter_from_class(&self, first_class: u32) -> impl Iterator<Item = (u32, &[T])> {
        self.iter_from_run(self.classes_and_starts.partition_point(|run| run.0 < first_class))
    }

    /// Returns the values of `class`. The runs must be sorted.
    pub fn get(&self, class: u32) -> &[T] {
        let run = self.iter_from_class(class).next().filter(|run| run.0 == class);
        run.map_or(&[], |(_, values)| values)
    }
}

/// Applies `process_class` to each class in parallel. It gets the class, and the index and the
/// values of each of `shards` that has a run for it. The runs must be sorted.
pub fn map_classes<T: Sync, R: Send>(
    executor: Executor,
    class_count: usize,
    shards: &[&ClassRuns<T>],
    process_class: impl Fn(usize, &[(usize, &[T])]) -> R + Sync + Send,
) -> Result<Vec<R>, Error> {
    let classes_per_job = class_count.div_ceil(32 * executor.thread_count).max(1);
    let jobs = executor.map_ranges(0..class_count, classes_per_job, |classes| {
        let cursors = shards.iter().map(|runs| runs.iter_from_class(classes.start as u32));
        let mut cursors = Vec::from_iter(cursors.map(Iterator::peekable));
        let mut runs = Vec::new();
        let process_next = |class: usize| {
            executor.check_cancelled()?;
            runs.clear();
            for (shard_index, cursor) in cursors.iter_mut().enumerate() {
                let run = cursor.next_if(|run| run.0 as usize == class);
                runs.extend(run.map(|(_, values)| (shard_index, values)));
            }
            Ok(process_class(class, &runs))
        };
        classes.map(process_next).collect::<Result<Vec<R>, Error>>()
    })?;
    Ok(jobs.into_iter().flatten().collect())
}
