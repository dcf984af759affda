# gdlint: disable=max-public-methods
@tool
class_name TestCase
extends Node
## The base of every NAME_test.gd. Each test_ method runs on a new instance in the tree, may await,
## and must assert something. A failed assertion returns false, and the test goes on.
##
## A test_pixels_ method runs in a window, once for each of the file's RENDERERS (by default
## ["gl_compatibility"]). A test_editor_ method runs in the editor, and its file needs @tool.
## TIME_LIMIT gives each of a file's tests that many seconds.

var test_record: Record


## Runs before each test, and may await.
func before_each() -> void:
	pass


## Adds a node under the test, or under `parent`, and returns it. It is freed after the test.
func add(node: Node, parent: Node = self) -> Node:
	parent.add_child(auto_free(node))
	return node


## Frees an object after the test, unless it has been freed by then.
func auto_free(object: Object) -> Object:
	test_record.to_free.append(object)
	return object


## Waits until every node has had `count` more physics ticks.
func physics_frames(count := 1) -> void:
	var last := Engine.get_physics_frames() + count
	while Engine.get_physics_frames() < last:
		await get_tree().process_frame


func process_frames(count := 1) -> void:
	for frame in count:
		await get_tree().process_frame


## Ticks until `condition` holds, for at most `max_ticks`, and returns whether it did.
func wait_until(condition: Callable, max_ticks := 600) -> bool:
	for tick in max_ticks:
		if condition.call():
			return true
		await physics_frames()
	return condition.call()


## Returns the next frame that the window draws. With a name, it is also saved in
## target/screenshots.
func screenshot(file_name := "") -> Image:
	await RenderingServer.frame_post_draw
	var image := get_viewport().get_texture().get_image()
	if file_name:
		var folder := checkout_path("target/screenshots")
		DirAccess.make_dir_recursive_absolute(folder)
		var renderer := RenderingServer.get_current_rendering_method()
		image.save_png(folder.path_join("%s.%s.png" % [file_name, renderer]))
	await get_tree().process_frame
	return image


## Says what the test is doing. The latest text is shown if Godot then crashes or hangs.
func report_progress(text: String) -> void:
	print("@@progress ", text.c_escape())


## Returns the path of a file in the checkout. Tests run in a staged copy, so res:// is elsewhere.
func checkout_path(relative: String) -> String:
	return OS.get_environment("SHAMBLE_ROOT").path_join(relative)


## Returns an array to which each later emission of the signal appends an array of its arguments.
func watch(watched: Signal) -> Array:
	var emissions := []
	watched.connect(func(...arguments): emissions.append(arguments))
	return emissions


## Returns the errors and warnings logged since the last call. They then no longer fail the test.
func take_errors() -> Array[String]:
	return test_record.error_log.take_errors()


## Asserts that exactly one error or warning was logged since errors were last taken, and that it
## contains every text.
func assert_error(...texts: Array) -> bool:
	var errors := take_errors()
	var holds := errors.size() == 1 and texts.all(func(text): return text in errors[0])
	return _check(holds, "", "expected one error with %s, got %s", [texts, errors])


func assert_true(condition: bool, note := "") -> bool:
	return _check(condition, note, "expected true")


func assert_false(condition: bool, note := "") -> bool:
	return _check(not condition, note, "expected false")


func assert_eq(actual, expected, note := "") -> bool:
	return _check(_are_equal(actual, expected), note, "expected %s, got %s", [expected, actual])


func assert_ne(actual, other, note := "") -> bool:
	return _check(not _are_equal(actual, other), note, "expected anything but %s", [other])


## Asserts that two numbers or two vectors are at most `margin` apart.
func assert_near(actual, expected, margin := 0.0001, note := "") -> bool:
	var gap = actual - expected
	var holds: bool = (
		actual == expected or (abs(gap) if _is_number(gap) else gap.length()) <= margin
	)
	return _check(holds, note, "expected %s within %s, got %s", [expected, margin, actual])


func assert_lt(actual, bound, note := "") -> bool:
	return _check(actual < bound, note, "expected less than %s, got %s", [bound, actual])


func assert_le(actual, bound, note := "") -> bool:
	return _check(actual <= bound, note, "expected at most %s, got %s", [bound, actual])


func assert_gt(actual, bound, note := "") -> bool:
	return _check(actual > bound, note, "expected more than %s, got %s", [bound, actual])


func assert_ge(actual, bound, note := "") -> bool:
	return _check(actual >= bound, note, "expected at least %s, got %s", [bound, actual])


## Asserts that an array, a dictionary or a string contains `item`.
func assert_has(container, item, note := "") -> bool:
	return _check(item in container, note, "expected %s in %s", [item, container])


func _check(holds: bool, note: String, message: String, values := []) -> bool:
	test_record.assertions += 1
	if not holds:
		var caller: Dictionary = get_stack()[2]
		var shown := values.map(
			func(value): return str([value]).trim_prefix("[").left(-1).left(600)
		)
		var place := "%s:%d: " % [caller.source.trim_prefix("res://"), caller.line]
		test_record.failures.append(place + (note + ": " if note else "") + message % shown)
	return holds


## Compares like ==, but returns false for types between which == is an error. Packed and plain
## arrays are compared item by item.
func _are_equal(a, b) -> bool:
	if typeof(a) >= TYPE_ARRAY and typeof(b) >= TYPE_ARRAY:
		return Array(a) == Array(b)
	for kinds in [[TYPE_INT, TYPE_FLOAT], [TYPE_STRING, TYPE_STRING_NAME], [TYPE_NIL, TYPE_OBJECT]]:
		if typeof(a) in kinds and typeof(b) in kinds:
			return a == b
	return typeof(a) == typeof(b) and a == b


func _is_number(value) -> bool:
	return value is int or value is float


## Holds what the runner needs to know about a test after the test has been freed.
class Record:
	var error_log: Logger
	var assertions := 0
	var failures: Array[String] = []
	var to_free := []
