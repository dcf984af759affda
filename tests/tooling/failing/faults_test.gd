extends TestCase


func test_failed_assertion():
	assert_near(1.0, 1.1, 0.01)


func test_unlike_types():
	assert_eq(1, "1")


func test_no_assertion():
	pass


func test_unexpected_error():
	assert_true(true)
	push_error("unexpected")


func test_unexpected_warning():
	assert_true(true)
	push_warning("unexpected")


func test_missing_error():
	assert_error("missing")


func test_two_errors_for_one():
	push_error("twice")
	push_error("twice")
	assert_error("twice")


func test_script_error_after_await():
	assert_true(true)
	await process_frames()
	get_node_or_null("Nothing").queue_free()


func test_panic_cannot_be_expected():
	assert_true(true)
	push_error("[panic lib.rs:1] as godot-rust logs one")
	take_errors()


func test_leaked_node():
	assert_true(true)
	# Freed at exit, so that only the check after each test can see it.
	get_tree().root.tree_exiting.connect(Node.new().free)


func test_a_good_test_passes_after_the_faults():
	assert_true(true)
