extends TestCase

const SOUNDS = preload("res://game/sound/sounds.tscn")


func test_every_sound_is_loud_enough_and_starts_and_ends_without_a_click():
	for synth in add(SOUNDS.instantiate()).get_children():
		var data: PackedByteArray = synth.stream.data
		var peak := 0
		for offset in range(0, data.size(), 2):
			peak = maxi(peak, absi(data.decode_s16(offset)))
		assert_gt(peak, 15_000, synth.name)
		assert_eq(data.decode_s16(0), 0, synth.name)
		assert_lt(absi(data.decode_s16(data.size() - 2)), 200, synth.name)


func test_a_sound_reaches_the_master_bus():
	var capture := AudioEffectCapture.new()
	capture.buffer_length = 2.0
	AudioServer.add_bus_effect(0, capture)
	var sounds = add(SOUNDS.instantiate())
	sounds.is_audible = true
	sounds.play(&"Shotgun")
	await _wait_for_the_mixer(1000)
	var peak := 0.0
	for frame in capture.get_buffer(capture.get_frames_available()):
		peak = maxf(peak, absf(frame.x))
	assert_gt(peak, 0.1)
	assert_lt(peak, 1.0)
	AudioServer.remove_bus_effect(0, 0)


## The mixer runs in real time, and the tests do not.
func _wait_for_the_mixer(milliseconds: int) -> void:
	for step in milliseconds / 10:
		OS.delay_msec(10)
		await process_frames()
