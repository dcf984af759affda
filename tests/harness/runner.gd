@tool
extends Node
## Runs the tests of one file, and reports to `cargo xtask test` in lines that start with @@.

const DEFAULT_TIME_LIMIT = 120

var _log := preload("error_log.gd").new()


func _ready() -> void:
	await get_tree().process_frame
	var script: GDScript = load(_argument("test"))
	if script and script.can_instantiate():
		OS.add_logger(_log)
		await _run_file(script)
		OS.remove_logger(_log)
	else:
		push_error("%s does not compile, or has editor tests and no @tool" % _argument("test"))
	print("@@done")
	get_tree().quit()


func _run_file(script: GDScript) -> void:
	var constants := script.get_script_constant_map()
	var methods := script.get_script_method_list().map(func(method): return method.name)
	methods = methods.filter(func(method): return method.begins_with("test_"))
	if methods.is_empty():
		push_error("%s has no test_ method" % script.resource_path)
	for method: String in methods:
		if _argument("only") and not _argument("only") in method:
			continue
		for mode: String in _modes(method, constants):
			if mode == _argument("mode"):
				print("@@begin %s %d" % [method, constants.get("TIME_LIMIT", DEFAULT_TIME_LIMIT)])
				print("@@end ", "passed" if await _passes(script, method) else "failed")
			else:
				print("@@elsewhere %s %s" % [mode, method])


func _modes(method: String, constants: Dictionary) -> Array:
	if method.begins_with("test_pixels_"):
		return constants.get("RENDERERS", ["gl_compatibility"])
	return ["editor" if method.begins_with("test_editor_") else "headless"]


func _passes(script: GDScript, method: String) -> bool:
	var orphans := Node.get_orphan_node_ids()
	var ticks_per_second := Engine.physics_ticks_per_second
	var record := TestCase.Record.new()
	record.error_log = _log
	var test: TestCase = script.new()
	test.test_record = record
	get_tree().root.add_child(test)
	await test.before_each()
	await test.call(method)
	# A test may have resumed inside a signal of one of the nodes that are about to be freed.
	await get_tree().process_frame

	test.free()
	for object in record.to_free:
		if is_instance_valid(object):
			object.free()
	_reset_engine(ticks_per_second)
	await get_tree().process_frame

	if record.assertions == 0:
		record.failures.append("the test made no assertion")
	for text in _log.take_faults() + _log.take_errors():
		record.failures.append("unexpected error: " + text)
	# The editor keeps nodes of its own outside the tree.
	for id in [] if Engine.is_editor_hint() else Node.get_orphan_node_ids():
		if not id in orphans:
			record.failures.append("leaked node: %s" % instance_from_id(id))
	for failure in record.failures:
		print(failure)
	return record.failures.is_empty()


func _reset_engine(ticks_per_second: int) -> void:
	Engine.physics_ticks_per_second = ticks_per_second
	Engine.time_scale = 1.0
	get_tree().paused = false
	if not Engine.is_editor_hint():
		get_tree().physics_interpolation = false
		get_tree().unload_current_scene()
		for action in InputMap.get_actions():
			Input.action_release(action)


func _argument(key: String) -> String:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % key):
			return argument.get_slice("=", 1)
	return ""
