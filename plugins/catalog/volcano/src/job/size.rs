//! The pods that a cluster must fit before Volcano starts a job. Its webhook fills in the
//! defaults, but does not run in the control plane.

use wasmada_sdk::prelude::*;

struct Task {
    component: Component,
    /// All its pods, of which the component counts those that must start together.
    replicas: i32,
}

pub fn components(job: &Json) -> Result<Vec<Component>> {
    let spec = job.at("spec");
    let tasks = spec.key("tasks").items()?.enumerate();
    let tasks = tasks.map(|(index, task)| Task::read(spec, index, task));
    let mut tasks = tasks.collect::<Result<Vec<_>>>()?;
    match spec.key("minAvailable").if_numeric().count_or(0)? {
        0 => {}
        gang => fit(&mut tasks, gang),
    }
    Ok(tasks.into_iter().map(|task| task.component).collect())
}

/// Makes the tasks' counts add up to the job's own `minAvailable`. A smaller one sets the
/// tasks' minimums aside. What is missing comes from the first tasks that have pods to spare.
fn fit(tasks: &mut [Task], gang: i32) {
    let sum = |tasks: &[Task]| -> i64 {
        let counts = tasks.iter().map(|task| task.component.replicas.count);
        counts.map(i64::from).sum()
    };
    if i64::from(gang) < sum(tasks) {
        // Volcano takes the tasks by priority, and only a member knows what a class is worth.
        if !tasks
            .iter()
            .all(|task| task.priority() == tasks[0].priority())
        {
            return;
        }
        tasks
            .iter_mut()
            .for_each(|task| task.component.replicas.count = 0);
    }
    let mut missing = gang - sum(tasks) as i32;
    for task in tasks {
        let count = &mut task.component.replicas.count;
        let more = missing.min(task.replicas - *count);
        *count += more;
        missing -= more;
    }
}

impl Task {
    fn read(job: Field, index: usize, task: Field) -> Result<Self> {
        let count = |path, default| task.at(path).if_numeric().count_or(default);
        let replicas = count("replicas", 1)?;
        let partitions = count("partitionPolicy.minPartitions", 0)?;
        let least = match partitions.saturating_mul(count("partitionPolicy.partitionSize", 0)?) {
            0 => replicas,
            partitioned => partitioned,
        };
        let mut pods = Replicas::of(count("minAvailable", least)?, task.key("template"))?;
        if let Some(class) = job.key("priorityClassName").name()? {
            let needs = pods.requirements.get_or_insert_default();
            needs
                .priority_class_name
                .get_or_insert_with(|| class.into());
        }
        let unnamed = format!("task-{index}");
        Ok(Self {
            replicas: replicas.max(pods.count),
            component: pods.named(task.key("name").name()?.unwrap_or(&unnamed)),
        })
    }

    fn priority(&self) -> Option<&str> {
        let needs = self.component.replicas.requirements.as_ref()?;
        needs.priority_class_name.as_deref()
    }
}
