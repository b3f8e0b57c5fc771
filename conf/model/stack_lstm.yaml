# Transitions chosen by a stack-LSTM (Gokcen 4.3).
stack: true
