class_name Synth
extends AudioStreamPlayer
## Synthesises a sound from a sliding tone and filtered noise. The game has no sound files.

const RATE: int = 22050
## Starting at full volume would click.
const ATTACK_SECONDS: float = 0.003

## The sounds are cached by node name, so that a restart does not render them again.
static var _rendered: Dictionary[StringName, AudioStreamWAV] = {}

## The sound plays once for each note. A note is the number of semitones to raise the pitch by.
@export var notes: PackedInt32Array = [0]
@export_range(0.01, 2.0, 0.01, "suffix:s") var note_seconds: float = 0.2
@export_range(20.0, 4000.0, 1.0, "suffix:Hz") var start_pitch: float = 440.0
@export_range(20.0, 4000.0, 1.0, "suffix:Hz") var end_pitch: float = 440.0
## At 0 the tone is a sine wave, and at 1 it is nearly a square wave.
@export_range(0.0, 1.0) var grit: float = 0.0
@export_range(0.0, 1.0) var noise: float = 0.0
@export_range(50.0, 10000.0, 1.0, "suffix:Hz") var noise_cutoff: float = 4000.0
## A higher value makes each note fade sooner.
@export_range(0.1, 8.0) var decay: float = 2.0
@export_range(0.0, 0.5) var pitch_variation: float = 0.0


func _ready() -> void:
	if name not in _rendered:
		_rendered[name] = _render()
	stream = _rendered[name]


func _render() -> AudioStreamWAV:
	var samples: PackedFloat32Array = []
	for note: int in notes:
		samples.append_array(_render_note(2.0 ** (note / 12.0)))
	var data: PackedByteArray = []
	data.resize(samples.size() * 2)
	for index: int in samples.size():
		data.encode_s16(index * 2, roundi(tanh(samples[index]) * 32767.0))
	var wav: AudioStreamWAV = AudioStreamWAV.new()
	wav.format = AudioStreamWAV.FORMAT_16_BITS
	wav.mix_rate = RATE
	wav.data = data
	return wav


func _render_note(transposition: float) -> PackedFloat32Array:
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	var samples: PackedFloat32Array = []
	samples.resize(roundi(note_seconds * RATE))
	var smoothing: float = 1.0 - exp(-TAU * noise_cutoff / RATE)
	# Filtering takes energy out of the noise, and this puts it back.
	var noise_gain: float = sqrt((2.0 - smoothing) / smoothing)
	var phase: float = 0.0
	var hiss: float = 0.0
	for index: int in samples.size():
		var progress: float = float(index) / samples.size()
		phase += TAU / RATE * transposition * start_pitch * (end_pitch / start_pitch) ** progress
		hiss = lerpf(hiss, random.randf_range(-1.0, 1.0), smoothing)
		var tone: float = tanh(sin(phase) * (1.0 + 8.0 * grit))
		var loudness: float = minf(index / (ATTACK_SECONDS * RATE), 1.0) * (1.0 - progress) ** decay
		samples[index] = lerpf(tone, hiss * noise_gain, noise) * loudness
	return samples
