<?xml version="1.0" encoding="UTF-8"?>
<!--
  Asks senders to use UDP, also on this machine, and receives into large buffers. Images then arrive whole from a driver
  whose shared-memory segment is too small for them. The nodes load this profile where net.core.rmem_max is 4 MiB or more.
-->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>large_shared_memory</transport_id>
        <type>SHM</type>
        <segment_size>8388608</segment_size>
      </transport_descriptor>
      <transport_descriptor>
        <transport_id>large_udp</transport_id>
        <type>UDPv4</type>
        <receiveBufferSize>33554432</receiveBufferSize>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="cbr_tracker_ros" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>large_shared_memory</transport_id>
          <transport_id>large_udp</transport_id>
        </userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
        <defaultUnicastLocatorList>
          <locator><udpv4/></locator>
        </defaultUnicastLocatorList>
      </rtps>
    </participant>
  </profiles>
</dds>
