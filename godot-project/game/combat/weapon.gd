class_name Weapon
extends Resource
## Describes how a gun shoots.

## This names the child of [Combat] that holds the bullets, and the sound of a shot.
@export var gun: StringName
@export_range(0.01, 2.0, 0.01, "suffix:s") var interval: float = 0.1
@export_range(1, 50) var bullets: int = 1
@export_range(0.0, 90.0, 0.1, "radians_as_degrees") var spread: float = 0.0

@export_group("Feedback")
@export var flash_size: float = 1.0
@export_range(0.0, 1.0) var shake: float = 0.0
