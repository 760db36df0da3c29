fn main() {
    handoff_shared::runner::work_keeper();
}
