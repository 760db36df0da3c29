fn main() {
    handoff_shared::runner::commit_detector();
}
