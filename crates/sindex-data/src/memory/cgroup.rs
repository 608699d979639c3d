//! The limits that Linux's control groups set on memory, as a container or Slurm's `--mem` does.

use std::fs;
use std::path::{Path, PathBuf};

/// One group that has a limit, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Group {
    pub(super) limit: u64,
    /// What it and the groups below it hold and cannot give back.
    pub(super) held: u64,
}

/// What tells the two versions apart.
struct Version {
    file_system: &'static str,
    /// Its word among a hierarchy's controllers. Version 2 has one hierarchy, which names none.
    controller: Option<&'static str>,
    limit_file: &'static str,
    /// The lines of `memory.stat` that are held. File cache is given back on demand; shared memory and the files of a
    /// tmpfs are not, although the kernel lists them as cache too.
    held: &'static [&'static str],
}

/// A system with both has its memory controller in version 1.
const VERSIONS: [Version; 2] = [
    Version {
        file_system: "cgroup",
        controller: Some("memory"),
        limit_file: "memory.limit_in_bytes",
        held: &["total_rss", "total_shmem"],
    },
    Version {
        file_system: "cgroup2",
        controller: None,
        limit_file: "memory.max",
        held: &[
            "anon",
            "shmem",
            "kernel_stack",
            "pagetables",
            "slab_unreclaimable",
            "sock",
        ],
    },
];

/// This process's group and those above it. There are none on another system than Linux.
pub(super) fn of_this_process() -> Vec<Group> {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    groups(&read("/proc/self/cgroup"), &read("/proc/self/mountinfo"))
}

fn groups(memberships: &str, mounts: &str) -> Vec<Group> {
    let of_version = |version: &Version| {
        let (mount_point, own) = version.locate(version.membership(memberships)?, mounts)?;
        let folders = own.ancestors().map(|group| mount_point.join(group));
        Some(folders.filter_map(|folder| version.read(&folder)).collect())
    };
    VERSIONS.iter().find_map(of_version).unwrap_or_default()
}

impl Version {
    fn is_among(&self, controllers: &str) -> bool {
        let mut names = controllers.split(',');
        self.controller.is_none_or(|own| names.any(|name| name == own))
    }

    /// The process's group, from lines such as `4:memory:/job/step` and `0::/job/step`.
    fn membership<'a>(&self, memberships: &'a str) -> Option<&'a Path> {
        memberships.lines().find_map(|line| {
            let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
            let is_own = controllers.is_empty() == self.controller.is_none() && self.is_among(controllers);
            is_own.then(|| Path::new(group))
        })
    }

    /// Where the hierarchy is mounted, and the path of `group` below that. A container may see only its own part.
    fn locate<'a>(&self, group: &'a Path, mounts: &str) -> Option<(PathBuf, &'a Path)> {
        let mounts: Vec<Mount> = mounts.lines().filter_map(|line| self.mount(line)).collect();
        let holding = |mount: &Mount| Some((mount.point.clone(), group.strip_prefix(&mount.root).ok()?));
        let any = || Some((mounts.first()?.point.clone(), Path::new("")));
        mounts.iter().find_map(holding).or_else(any)
    }

    /// From a line `ID PARENT DEVICE ROOT POINT … - TYPE SOURCE OPTIONS`, if that mounts this hierarchy.
    fn mount(&self, line: &str) -> Option<Mount> {
        let (place, kind) = line.split_once(" - ")?;
        let [file_system, _, options] = kind.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        if file_system != self.file_system || !self.is_among(options) {
            return None;
        }

        let mut paths = place.split(' ').skip(3).map(|path| path.replace(r"\040", " ").into());
        Some(Mount {
            root: paths.next()?,
            point: paths.next()?,
        })
    }

    /// `None` without a limit, which version 2 spells `max`.
    fn read(&self, folder: &Path) -> Option<Group> {
        let limit = fs::read_to_string(folder.join(self.limit_file)).ok()?;
        let limit = limit.trim().parse().ok()?;

        let statistics = fs::read_to_string(folder.join("memory.stat")).unwrap_or_default();
        let lines = statistics.lines().filter_map(|line| line.split_once(' '));
        let held = lines.filter(|(name, _)| self.held.contains(name));
        let held = held.filter_map(|(_, bytes)| bytes.parse().ok());
        Some(Group {
            limit,
            held: held.fold(0, u64::saturating_add),
        })
    }
}

/// The group `root` of a hierarchy, seen as the folder `point`.
struct Mount {
    root: PathBuf,
    point: PathBuf,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(folder: &Path, limit_file: &str, limit: &str, statistics: &str) {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join(limit_file), format!("{limit}\n")).unwrap();
        fs::write(folder.join("memory.stat"), statistics).unwrap();
    }

    #[test]
    fn shared_memory_and_neighbours_are_held_and_file_cache_is_not() {
        let top = tempfile::tempdir().unwrap();
        put(
            &top.path().join("job"),
            "memory.max",
            "900",
            "anon 300\nfile 550\nshmem 250\n",
        );
        put(&top.path().join("job/step"), "memory.max", "max", "anon 10\n");

        let mounts = format!("2 1 0:2 / {} rw shared:9 - cgroup2 cgroup2 rw", top.path().display());
        assert_eq!(groups("0::/job/step", &mounts), [Group { limit: 900, held: 550 }]);
    }

    #[test]
    fn a_container_finds_its_group_at_the_top_of_its_mount() {
        let top = tempfile::tempdir().unwrap();
        let statistics = "rss 1\nshmem 2\ntotal_cache 400\ntotal_rss 100\ntotal_shmem 50\n";
        put(
            &top.path().join("my groups"),
            "memory.limit_in_bytes",
            "500",
            statistics,
        );

        let mounts = format!(
            "1 1 0:1 / /elsewhere rw - cgroup2 cgroup2 rw\n\
             2 1 0:2 / /elsewhere rw - cgroup cgroup rw,cpu\n\
             3 1 0:3 /docker/a {}/my\\040groups rw - cgroup cgroup rw,memory",
            top.path().display()
        );
        for own in ["/docker/a", "/"] {
            let memberships = format!("5:cpu:/other\n4:memory:{own}\n0::/");
            assert_eq!(groups(&memberships, &mounts), [Group { limit: 500, held: 150 }]);
        }
    }
}
