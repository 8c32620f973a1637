"""RPC between the judge and the student process: data by value, other objects by proxy."""
