use botmesh_core::{DeadLetter, DeadLetterKind, prelude::*};
use botmesh_testing::TestBot;

use crate::{
    jobs::{say, saying},
    support::*,
};

/// Its job logs its id, says its payload, works for ten seconds, and fails the first few times.
fn flaky(builder: Builder, runs: &Log, failures: usize) -> Builder {
    let runs = runs.clone();
    builder.job("say", async move |job, text: String| {
        runs.push(job.id());
        job.reply(text).await?;
        sleep("10s").await;
        match runs.lines().len() {
            run if run > failures => Ok(job.reply("done").await?),
            2 => panic!("the job broke"),
            _ => Err("the job failed".into()),
        }
    })
}

fn texts(test: &TestBot) -> Vec<String> {
    test.transport().delivered().iter().map(|it| it.text().to_owned()).collect()
}

async fn letters(test: &TestBot) -> Vec<DeadLetter> {
    test.bot().dead_letters(None, 100).await.unwrap()
}

fn burials(event: Event) -> Option<String> {
    match event {
        Event::DeadLetter(id) => Some(id.to_string()),
        _ => None,
    }
}

#[tokio::test(start_paused = true)]
async fn a_failed_run_is_made_again_under_its_id_without_repeating_its_sends() {
    let runs = Log::default();
    let test = TestBot::start(flaky(bot(), &runs, 3)).await;
    test.bot().schedule(saying("begun")).await.unwrap();
    test.advance("10m").await;
    assert_eq!(texts(&test), ["begun", "done"]);
    assert_eq!(runs.lines(), vec![runs.lines().remove(0); 4]);
    assert!(letters(&test).await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_run_that_keeps_failing_is_a_dead_letter_that_can_be_retried() {
    let (runs, events) = (Log::default(), Log::default());
    let test = TestBot::start(events.listen(flaky(bot(), &runs, 5), burials)).await;
    test.bot().schedule(saying("begun").key("k")).await.unwrap();
    test.advance("10m").await;
    let [letter] = letters(&test).await.try_into().unwrap();
    assert!(matches!(&letter.kind, DeadLetterKind::Job(name) if name == "say"));
    assert_eq!((letter.chat, &*letter.reason), (Some(test.user("a").chat()), "the job failed"));
    assert_eq!((runs.lines().len(), events.lines()), (5, vec![letter.id.to_string()]));
    assert_eq!(metric(&test, "dead_letters"), 1);

    test.bot().schedule(saying("newer").key("k").after("1m")).await.unwrap();
    test.bot().retry(&letter.id).await.unwrap();
    assert!(test.bot().retry(&letter.id).await.is_err());
    test.advance("10m").await;
    assert_eq!(texts(&test), ["begun", "done", "newer", "done"]);
    assert!(letters(&test).await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_repeating_job_outlives_a_dead_run() {
    let builder = flaky(bot().config(Config::new().job_attempts(1)), &Log::default(), 1);
    let test = TestBot::start(builder.schedule(saying("begun").every("1m"))).await;
    test.advance("150s").await;
    assert_eq!(texts(&test), ["begun", "begun", "done"]);
    assert_eq!(letters(&test).await.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_job_that_is_cancelled_as_it_fails_leaves_no_dead_letter() {
    let events = Log::default();
    let builder = flaky(bot().config(Config::new().job_attempts(1)), &Log::default(), 1);
    let test = TestBot::start(events.listen(builder, burials)).await;
    let key = test.bot().schedule(saying("begun")).await.unwrap();
    test.advance("1s").await;
    test.bot().cancel_job(Some(&test.user("a").chat()), &key).await.unwrap();
    test.advance("1m").await;
    assert!(letters(&test).await.is_empty());
    assert_eq!((events.lines(), metric(&test, "dead_letters")), (vec![], 0));
}

#[tokio::test(start_paused = true)]
async fn a_crash_makes_the_run_again_but_not_for_ever() {
    for (crashes, expected) in [(1, &["begun", "done"][..]), (5, &["begun"])] {
        let runs = Log::default();
        let test = TestBot::start(flaky(bot(), &runs, 0)).await;
        test.bot().schedule(saying("begun")).await.unwrap();
        for _ in 0..crashes {
            test.advance("1s").await;
            test.crash().await;
            test.advance("14s").await;
        }
        test.advance("10m").await;
        assert_eq!(texts(&test), expected);
        assert_eq!(runs.lines().len(), 5.min(crashes + 1));
        assert_eq!(letters(&test).await.len(), crashes / 5);
    }
}

#[tokio::test(start_paused = true)]
async fn a_stop_waits_for_a_run_and_not_for_a_job_that_is_about_to_begin() {
    let runs = Log::default();
    let test = TestBot::start(flaky(bot(), &runs, 0)).await;
    test.bot().schedule(saying("running")).await.unwrap();
    test.bot().schedule(saying("next").after("2s")).await.unwrap();
    test.advance("1s").await;
    test.bot().stop().await;
    assert_eq!(texts(&test), ["running", "done"]);
    test.resume().await;
    test.advance("1m").await;
    assert_eq!(texts(&test), ["running", "done", "next", "done"]);
    assert_eq!(runs.lines().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_job_waits_a_day_for_its_handler() {
    struct Sayer;
    impl Plugin for Sayer {
        fn name(&self) -> &str {
            "sayer"
        }

        fn install(self, setup: Setup) -> Outcome<Setup> {
            Ok(setup.job("say", say))
        }
    }
    for (absence, expected) in [("23h", &["x"][..]), ("25h", &[])] {
        let test = TestBot::start(bot().plugin(Sayer)).await;
        test.bot().schedule(saying("x").after("1s")).await.unwrap();
        test.bot().plugin("sayer").unwrap().unplug().unwrap();
        test.bot().stop().await;
        test.advance(absence).await;
        test.resume().await;
        test.advance("5m").await;
        test.bot().plug(Sayer).unwrap();
        test.advance("61s").await;
        assert_eq!(texts(&test), expected);
        assert_eq!(letters(&test).await.len(), 1 - expected.len());
        test.bot().stop().await;
    }
}

fn counting(disk: &Disk, runs: &Log) -> Builder {
    let runs = runs.clone();
    Bot::builder(disk.clone()).config(Config::new().job_attempts(1)).job(
        "count",
        async move |_, n: u32| {
            runs.push(n.to_string());
            sleep("10s").await;
            if n.is_multiple_of(2) { Ok(()) } else { Err("odd".into()) }
        },
    )
}

#[tokio::test(start_paused = true)]
async fn a_store_outage_neither_loses_nor_repeats_a_run() {
    let (disk, runs) = (Disk::default(), Log::default());
    let test = TestBot::start(counting(&disk, &runs)).await;
    test.bot().schedule(Job::new("count").payload(0)).await.unwrap();
    test.bot().schedule(Job::new("count").payload(2).after("2s")).await.unwrap();
    test.advance("1s").await;
    disk.faults.lock().is_down = true;
    test.advance("5m").await;
    disk.faults.lock().is_down = false;
    test.advance("5m").await;
    assert_eq!(runs.lines(), ["0", "2"]);
    assert!(letters(&test).await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn failed_lost_and_late_writes_cost_no_attempt() {
    let (disk, runs, events) = (Disk::default(), Log::default(), Log::default());
    let test = TestBot::start(events.listen(counting(&disk, &runs), burials)).await;
    for n in 0..200 {
        let job = Job::new("count").payload(n).after(time("1s") * (n + 1));
        test.bot().schedule(job).await.unwrap();
    }
    disk.faults.lock().chaos = Some(store_faults(1));
    test.advance("10m").await;
    disk.faults.lock().chaos = None;
    let mut runs: Vec<u32> = runs.lines().iter().map(|n| n.parse().unwrap()).collect();
    runs.sort_unstable();
    assert_eq!(runs, Vec::from_iter(0..200));
    let letters = test.bot().dead_letters(None, 1000).await.unwrap();
    assert_eq!((letters.len(), events.lines().len()), (100, 100));
}

#[tokio::test(start_paused = true)]
async fn a_job_waits_for_the_store_to_take_its_send() {
    let disk = Disk::default();
    let slow = async |job: Errand, ()| {
        sleep("2s").await;
        Ok(job.reply("reminder").await?)
    };
    let bot = Bot::builder(disk.clone()).config(Config::new().job_attempts(1)).job("slow", slow);
    let test = TestBot::start(bot).await;
    let user = test.user("u");
    test.bot().schedule(Job::new("slow").chat(&user.chat())).await.unwrap();
    test.advance("1s").await;
    disk.faults.lock().is_down = true;
    test.advance("30s").await;
    disk.faults.lock().is_down = false;
    user.expect("reminder").await;
    assert!(letters(&test).await.is_empty());
}
