"""What a calibration keeps from its launch."""

from agents.kinds.judge.inputs import JudgeInputs


class CalibrationInputs(JudgeInputs):
    """It always has a panel, and its pairs are some that people had judged."""
