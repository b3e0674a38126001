"""UDPipe's REST protocol (https://lindat.mff.cuni.cz/services/udpipe/api-reference.php)."""
