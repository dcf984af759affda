extends "res://tests/bench/crowd_scenes.gd"
## Compares this build with the one that --baseline names. Each measurement runs in its own process,
## and the two builds take turns.

const ROUNDS := 5


func bench_ticks() -> void:
	_compare("ticks", ["at_rest", "packed", "packed_100000", "scattered", "streets"])


func bench_rays() -> void:
	_compare("rays", ["short_rays", "long_rays"])


func _compare(method: String, cases: Array) -> void:
	if OS.has_environment("SHAMBLE_CASE"):
		print("@@", call("_" + OS.get_environment("SHAMBLE_CASE") + "_ms"))
		return
	if not OS.has_environment("SHAMBLE_BASELINE"):
		print("Skipped, as there is no --baseline.")
		return
	var programs := [OS.get_environment("SHAMBLE_BASELINE"), OS.get_executable_path()]
	var rows := []
	for case in cases:
		OS.set_environment("SHAMBLE_CASE", case)
		var rounds := range(ROUNDS).map(func(_round): return programs.map(_measure.bind(method)))
		var ratios := rounds.map(func(round): return round[0] / round[1])
		var median := func(side): return percentile(rounds.map(func(round): return round[side]), 50)
		var spread := "%.2f× (%.2f to %.2f)" % [percentile(ratios, 50), ratios.min(), ratios.max()]
		rows.append([case, median.call(0), median.call(1), spread])
	OS.unset_environment("SHAMBLE_CASE")
	print_table(["Case", "Baseline ms", "This build ms", "Times as fast"], rows)


func _measure(program: String, method: String) -> float:
	var output := []
	OS.execute(program, ["--headless", "--", "baseline::" + method], output)
	verify("@@" in output[0], "%s measured nothing" % program)
	return output[0].get_slice("@@", 1).to_float()


func _at_rest_ms() -> float:
	return mean(sample_ms(_crowd(_spiral(10_000, 1.5), 1800).step.bind(TICK), 600))


func _packed_ms() -> float:
	return time_ms(_step_awake.bind(TICK, _crowd(_spiral(10_000, 1.5), 600)), 600)


func _packed_100000_ms() -> float:
	return time_ms(_step_awake.bind(TICK, _crowd(_spiral(100_000, 1.5), 200)), 200)


func _scattered_ms() -> float:
	return time_ms(_shooting_range().step.bind(TICK), 600)


func _streets_ms() -> float:
	return mean(_run_streets(_streets()))


func _short_rays_ms() -> float:
	return _rays_ms(_rays(0.5))


func _long_rays_ms() -> float:
	return _rays_ms(_rays(40.0))


## Times the rays with the fastest method that the build has.
func _rays_ms(rays: Array[PackedVector3Array]) -> float:
	var crowd := _shooting_range()
	if crowd.has_method("raycast_many"):
		return time_ms(Callable(crowd, "raycast_many").bind(rays[0], rays[1]), 101)
	return time_ms(_cast_each.bind(crowd, rays[0], rays[1]), 101)
