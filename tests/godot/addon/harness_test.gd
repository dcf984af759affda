@tool
extends TestCase
## The helpers that the other tests rely on.

const RENDERERS = ["gl_compatibility", "forward_plus"]


class Ticker:
	extends Node
	signal ticked(count)
	var count := 0

	func _physics_process(_delta):
		count += 1
		ticked.emit(count)


func test_physics_frames_waits_for_exactly_that_many_ticks():
	var ticks := watch(add(Ticker.new()).ticked)
	await physics_frames(3)
	assert_eq(ticks, [[1], [2], [3]])


func test_an_expected_error_passes():
	push_error("first and second")
	assert_error("first", "second")


func test_pixels_show_what_was_drawn():
	var square = add(ColorRect.new())
	square.color = Color.RED
	square.size = Vector2(100, 100)
	assert_eq((await screenshot()).get_pixel(10, 10), Color.RED)


func test_editor_tests_run_in_the_editor():
	assert_true(Engine.is_editor_hint())
	assert_true(ClassDB.class_exists("NavGrid"))
