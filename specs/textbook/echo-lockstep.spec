model "../../models/textbook/echo-lockstep.rfl"

# Out, across and back, whatever the size. The worst case grows with n: see echo.spec.
at_end three_units: the(initiators).decided() and the(initiators).rounds == 3
terminates

check complete_graphs { topology complete(3..5); initiators 0 }
